#include "app/dataset/exports.h"

#include "app/dataset/coco.h"
#include "app/jobs/dataset.h"
#include "formats/image/plane_files.h"
#include "formats/ply/ply_writer.h"

namespace sundog {
namespace {

/// For all of a model's views together.
constexpr size_t seed_points = 50'000;
/// The name that Gaussian splatting's loader looks for beside NeRF's lists.
constexpr const char* points_name = "points3d.ply";

bool reconstructs(const DatasetOptions& options) {
  return std::ranges::any_of(options.exports, [](Export form) { return form != Export::Coco; });
}

/// NeRF's lists have one angle for all their cameras.
bool is_like(const DatasetView& view, const DatasetView& first) {
  const auto [fx, fy, cx, cy] = intrinsics_of(view.camera, view.width, view.height);
  const double miss = std::abs(fx - intrinsics_of(first.camera, first.width, first.height).fx) + std::abs(fx - fy) +
                      std::abs(2 * cx + 1 - view.width) + std::abs(2 * cy + 1 - view.height);
  return suits_colmap(view.camera) && view.camera.fisheye_degrees == 0 &&
         std::ranges::none_of(view.camera.distortion, std::identity()) && view.width == first.width &&
         view.height == first.height && miss < 0.01;
}

void make_folder(const Path& folder) {
  std::error_code error;
  if (std::filesystem::create_directories(folder, error); error) throw WriteError(folder, error.value());
}

/// Every eighth view is held out, as is usual for such scenes, unless that would leave none to train on.
void write_nerf_lists(const Path& folder, const JsonOutput& transforms) {
  const JsonOutput& frames = transforms.at("frames");
  for (const std::string_view split : {"train", "val", "test"}) {
    JsonOutput list{
        {"camera_angle_x", (transforms.contains("camera_angle_x") ? transforms : frames.front()).at("camera_angle_x")}};
    for (size_t i = 0; i < frames.size(); ++i) {
      if (frames.size() > 1 && (i % 8 == 0) == (split == "train")) continue;
      list["frames"].push_back(
          {{"file_path", ("." / Path(frames[i].at("file_path").get<std::string>()).stem()).string()},
           {"transform_matrix", frames[i].at("transform_matrix")}});
    }
    write_file(folder / fmt::format("transforms_{}.json", split), json_text(list));
  }
}

}  // namespace

void check_exportable(const BatchOptions& options, std::span<const DatasetView> views) {
  for (const DatasetView& view : views) {
    const Camera& camera = view.camera;
    const auto refuse_if = [&](Export form, bool is_unfit, std::string_view rule) {
      if (options.exports_to(form) && is_unfit)
        fail("{}: --export {} cannot hold camera {}; that form allows only {}", options.camera_file,
             name_of(export_names, form), &view - views.data(), rule);
    };
    refuse_if(Export::NerfSynthetic, !is_like(view, views.front()), "one centred lens without distortion");
    refuse_if(Export::Colmap, !suits_colmap(camera), "perspective and fisheye lenses, without thin prisms");
    refuse_if(Export::Nerfstudio,
              camera.distortion.size() > 5 || camera.orthographic_size > 0 ||
                  camera.is_panorama != views.front().camera.is_panorama ||
                  camera.fisheye_degrees != views.front().camera.fisheye_degrees,
              "one kind of lens, with at most five coefficients");
  }
}

Exports::Exports(const BatchOptions& options, std::span<const DatasetView> views)
    : options_(options), views_(views), parts_(views.size()) {
  check_exportable(options, views);
}

std::vector<Pass> Exports::kept_passes(const DatasetOptions& options) {
  if (options.exports.empty()) return {};
  return reconstructs(options) ? std::vector{Pass::ObjectId, Pass::Position} : std::vector{Pass::ObjectId};
}

/// COLMAP looks for the image's whole name with .png after it.
Path Exports::mask_file(size_t view) const { return Path("masks") / (view_file(options_, view) += ".png"); }

void Exports::add_view(const Path& folder, size_t view, const DeviceFrames& frames, const Finishing& finishing) {
  if (options_.exports.empty()) return;
  const std::vector<float> ids = frames.read_plane(Pass::ObjectId);
  if (options_.exports_to(Export::Coco))
    parts_[view].annotations = coco_annotations(finishing.objects, ids, frames.width, frames.height);
  if (!reconstructs(options_)) return;
  std::vector<uint16_t> mask(ids.size());
  std::vector<size_t> covered;
  for (size_t i = 0; i < ids.size(); ++i) {
    mask[i] = ids[i] != 0 ? 255 : 0;
    if (ids[i] != 0) covered.push_back(i);
  }
  if (options_.exports_to(Export::Nerfstudio) || options_.exports_to(Export::Colmap)) {
    make_folder(folder / "masks");
    write_plain_png(folder / mask_file(view), frames.width, frames.height, mask, 8);
  }
  const DevelopedFilm film = frames.read_film();
  const DisplaySource shown = display_source({film.image.pixels.data(), film.image.pixels.size()}, frames.width,
                                             frames.height, {film.alpha.data(), film.alpha.size()}, {}, {},
                                             {.exposure = finishing.settings.exposure,
                                              .tone_map = finishing.settings.display_curve(),
                                              .is_transparent = finishing.settings.is_cut_out()},
                                             false);
  const std::vector<float> positions = frames.read_plane(Pass::Position);
  const size_t count = min(covered.size(), 1 + seed_points / views_.size());
  for (size_t i = 0; i < count; ++i) {
    const size_t pixel = covered[i * covered.size() / count], row = pixel / frames.width;
    const Rgba color = shown.code(pixel);
    parts_[view].points.push_back({{positions[3 * pixel], positions[3 * pixel + 1], positions[3 * pixel + 2]},
                                   to_bytes(color.color),
                                   {static_cast<float>(pixel % frames.width) + 0.5f, static_cast<float>(row) + 0.5f}});
  }
}

/// Some loaders insist on normals, and none uses them.
void Exports::write_points(const Path& path) const {
  Mesh cloud;
  for (const ViewParts& parts : parts_) {
    for (const ColmapImage::Point& point : parts.points) {
      cloud.positions.push_back(point.position);
      cloud.colors.push_back(srgb_to_linear(point.color.as<float>() / 255));
    }
  }
  cloud.normals.resize(cloud.positions.size());
  write_ply(path, cloud);
}

void Exports::finish(const Path& folder, JsonOutput& transforms) {
  if (options_.exports_to(Export::Nerfstudio) || options_.exports_to(Export::NerfSynthetic))
    write_points(folder / points_name);
  if (options_.exports_to(Export::NerfSynthetic)) write_nerf_lists(folder, transforms);
  if (options_.exports_to(Export::Nerfstudio)) {
    transforms["ply_file_path"] = points_name;
    if (!transforms.contains("camera_model"))
      transforms["camera_model"] = transforms["frames"].front().at("camera_model");
    for (size_t view = 0; view < views_.size(); ++view) {
      JsonOutput& frame = transforms["frames"][view];
      frame["mask_path"] = mask_file(view).string();
      const std::string depth = frame.value(JsonOutput::json_pointer("/passes/depth"), "");
      if (depth.ends_with(".png")) frame["depth_file_path"] = depth;
    }
  }
  CocoFile coco;
  std::vector<ColmapImage> images;
  for (size_t view = 0; view < views_.size(); ++view) {
    const DatasetView& own = views_[view];
    images.push_back({view_file(options_, view), own.camera, own.width, own.height, parts_[view].points});
    coco.add_image(images.back().name, own.width, own.height, std::move(parts_[view].annotations));
  }
  if (options_.exports_to(Export::Coco)) write_file(folder / coco_name, coco.text());
  if (!options_.exports_to(Export::Colmap)) return;
  for (const char* name : {"images", "sparse/0"}) make_folder(folder / name);
  for (const ColmapImage& image : images) write_file(folder / "images" / image.name, read_file(folder / image.name));
  write_colmap(folder / "sparse/0", images);
}

}  // namespace sundog
