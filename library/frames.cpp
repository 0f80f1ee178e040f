#include "core/parallel.h"
#include "formats/model_options.h"
#include "library/arguments.h"
#include "library/frames_data.h"
#include "library/viewpoint.h"
#include "renderer/backend.h"
#include "session/output/finishing.h"
#include "session/output/linear_file.h"
#include "session/output/metadata.h"
#include "session/output/object_table.h"
#include "session/output/video.h"

namespace sundog {

ArrayView Frames::Data::view(const void* values, int channels, ElementType type, std::shared_ptr<Memory> owner) const {
  const int64_t row = int64_t{frames.width} * channels;
  return {.data = values,
          .type = type,
          .shape = {static_cast<int64_t>(frames.count), frames.height, frames.width, channels},
          .strides = {frames.height * row, row, channels, 1},
          .gpu = device.backend().gpu_index(),
          .owner = std::move(owner)};
}

ArrayView Frames::Data::composed(ComposeJob job) const {
  const ElementType type = job.form == ComposeJob::Form::Codes    ? ElementType::Uint8
                           : job.form == ComposeJob::Form::Linear ? ElementType::Float32
                                                                  : ElementType::Int32;
  const std::shared_ptr<Memory> memory = device.backend().make_memory();
  if (job.source.means.empty()) job.source = frames.display(settings, !is_flat(settings.mode) && any_glows(media));
  job.to_output = conversion_from_rec709(primaries_of(settings.color_space));
  job.output =
      memory->allocate<std::byte>(frames.color.size * job.channels * (type == ElementType::Uint8 ? 1 : 4)).data;
  device.backend().compose(job, frames.color.size);
  return view(job.output, static_cast<int>(job.channels), type, memory);
}

Span<float> Frames::Data::plane(const std::string& name) const {
  const auto hyphenated = [](char letter) { return letter == '_' ? '-' : letter; };
  const std::vector<PassImage> layers = settings.light_layers();
  for (size_t i = 0; i < layers.size(); ++i) {
    if (std::ranges::equal(layers[i].name(), name, {}, hyphenated, hyphenated))
      return {reinterpret_cast<float*>(frames.layers[i].data), 3 * frames.layers[i].size};
  }
  const std::optional<Pass> pass = find_named(pass_names, name);
  if (!pass) refuse("name: expected one of {}, not {}", list_names(pass_names), quote(name));
  if (!(pass == Pass::Alpha ? settings.has_alpha() : settings.renders(*pass)))
    refuse("name: the setting aov did not ask for {}", name);
  return pass == Pass::Alpha ? frames.alpha : frames.passes[*pass];
}

Frames::Frames(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

size_t Frames::size() const { return data_->frames.count; }

uint32_t Frames::samples(size_t index) const {
  if (index >= size()) refuse("index: there is no image {}; there are {}", index, size());
  return data_->frames.samples[index];
}

ArrayView Frames::rgb() const {
  if (data_->settings.has_backdrop() || data_->settings.color_space != OutputSpace::Rec709) return data_->composed({});
  return data_->view(data_->frames.color.data, 3, ElementType::Float32, data_->frames.memory);
}

ArrayView Frames::rgba() const { return data_->composed({.channels = 4, .plane = data_->plane("alpha")}); }
ArrayView Frames::srgb() const {
  return data_->composed({ComposeJob::Form::Codes, data_->settings.is_transparent ? 4U : 3U});
}

ArrayView Frames::pass(const std::string& name) const {
  const Span<float> plane = data_->plane(name);
  const Pass pass = find_named(pass_names, name).value_or(Pass::LightGroup);
  if (holds_colors(pass) && data_->settings.color_space != OutputSpace::Rec709)
    return data_->composed({.source = {{reinterpret_cast<const Rgb*>(plane.data), plane.size / 3}}});
  return data_->view(plane.data, channel_count(pass), ElementType::Float32, data_->frames.memory);
}

ArrayView Frames::ids(const std::string& name) const {
  if (!name.ends_with("-id")) refuse("name: expected object-id or material-id, not {}", quote(name));
  return data_->composed({.form = ComposeJob::Form::Integers, .channels = 1, .plane = data_->plane(name)});
}

std::vector<ObjectInfo> Frames::objects() const {
  if (!data_->settings.needs_objects()) data_->plane("object-id");
  std::vector<ObjectInfo> all;
  all.reserve(data_->objects->size());
  for (const auto& [id, tag, pose] : *data_->objects) all.push_back({id, tag->name, tag->class_label, pose_of(pose)});
  return all;
}

ArrayView Frames::boxes() const {
  data_->plane("object-id");
  const std::vector<ObjectRecord>& records = *data_->objects;
  std::vector<int32_t> values(size() * records.size() * 5);
  parallel_for(size(), [&](size_t image) {
    for (const auto& [id, seen] :
         find_footprints(data_->frames.read_plane(Pass::ObjectId, image), data_->frames.width)) {
      const auto record = std::ranges::lower_bound(records, id, {}, &ObjectRecord::id);
      if (record == records.end() || record->id != id) continue;
      std::ranges::copy(std::array{seen.left, seen.top, seen.right, seen.bottom, static_cast<int>(seen.pixels)},
                        &values[5 * (image * records.size() + (record - records.begin()))]);
    }
  });
  return array_of(std::move(values), {static_cast<int64_t>(size()), std::ssize(records), 5});
}

View Frames::view(size_t index) const {
  samples(index);
  return view_of(data_->cameras[index]);
}

std::vector<std::string> Frames::save(size_t index, const std::filesystem::path& path) const {
  const auto& [device, frames, asked, cameras, inputs, media, of_denoiser, records] = *data_;
  RenderSettings settings = asked;
  settings.samples = samples(index);
  Finishing finishing{.settings = settings,
                      .metadata = describe_render(settings, cameras[index], inputs, media),
                      .color_bar = settings.has_color_bar ? color_bar_for(media, settings) : std::nullopt,
                      .objects = records};
  finishing.metadata.insert(finishing.metadata.end(), of_denoiser.begin(), of_denoiser.end());
  Warnings warnings;
  check_finishing(finishing, path, warnings);
  std::vector<std::string> all = warnings.list();
  std::ranges::move(finish_image(path, frames.part(index, 1), finishing, nullptr), std::back_inserter(all));
  return all;
}

std::vector<std::string> Frames::save_video(const std::filesystem::path& path, double frames_per_second) const {
  if (!is_video_name(path)) refuse("path: the name of a video must end in .mp4, .webm or .gif");
  if (size() == 0) refuse("path: there are no images for a video");
  on_arguments([&] { checked_number("fps", frames_per_second, min_frame_rate, max_frame_rate); });
  require_video_writer(path);
  const Path folder = frame_folder_of(path);
  std::error_code error;
  if (std::filesystem::create_directory(folder, error); error) throw WriteError(folder, error.value());
  std::vector<Path> files(size());
  parallel_for(size(), [&](size_t i) { save(i, files[i] = folder / fmt::format("{:04}.png", i)); });
  Warnings warnings;
  write_video(path, files, frames_per_second, warnings);
  std::filesystem::remove_all(folder, error);
  return warnings.list();
}

}  // namespace sundog
