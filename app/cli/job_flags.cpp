// The flags of render, batch and merge.
#include "app/cli/flags.h"
#include "app/dataset/model_options.h"
#include "formats/image/image_file.h"
#include "session/output/video.h"

namespace sundog {
namespace {

constexpr uint32_t max_shards = 1 << 20, max_views = 100'000;

Shard to_shard(const std::string& text) {
  if (text == "auto") return {.is_automatic = true};
  const size_t slash = text.find('/');
  const auto index = parse_integer(text.substr(0, slash)), count = parse_integer(text.substr(slash + 1));
  if (slash == std::string::npos || !index || !count || *count < 1 || *count > max_shards)
    fail("expected auto, or I/N such as 0/4 with N up to {}, not {}", max_shards, quote(text));
  if (*index < 0 || *index >= *count) fail("I counts from 0, so it must be from 0 to {}, not {}", *count - 1, *index);
  return {static_cast<uint32_t>(*index), static_cast<uint32_t>(*count)};
}

std::string to_image_extension(const std::string& text) {
  const std::string extension = lowercase(text.starts_with('.') ? text : fmt::format(".{}", text));
  if (extension != ".png" && extension != ".exr" && extension != ".jpg")
    fail("expected png, exr or jpg, not {}", quote(text));
  return extension;
}

Path to_output(const std::string& text) {
  if (!is_film_name(text)) output_format(text);
  return text;
}

void add_pass_files_flag(CLI::App& command, std::string_view title, bool& has_pass_files) {
  Flags(command, title)
      .add_switch("--aov-files", has_pass_files,
                  "Writes each AOV to a file of its own, and not as a layer of one EXR.");
}

void settle_job(const CLI::App& command, JobOptions& options) {
  for (const CLI::Option* flag : command.get_options()) {
    if (flag->nonpositional() && flag->count() > 0) options.flags[flag->get_name()] = flag->results().back();
  }
  refuse_if(is_same_file(options.stats, options.output), "--stats", "must not be the image's own file");
}

}  // namespace

void add_render_flags(CLI::App& command, RenderOptions& options) {
  add_input_flags(command, options.request, !options.is_preview);
  add_device_flags(command, options);
  add_camera_flags(command, options.request);
  Flags output(command, heading::output);
  output.add(
      "-o,--output", "FILE", options.output,
      [](const std::string& text) { return is_video_name(text) ? Path(text) : to_output(text); },
      "Names the image: .png or .jpg; linear .exr, .pfm or .hdr; a .film to merge; or for frames, an .mp4, .webm or "
      ".gif. Default: sundog.png.");
  add_picture_flags(command, options.request, options.stats);
  add_pass_files_flag(command, heading::passes, options.has_pass_files);
  output
      .add(
          "--frames", "A-B[xSTEP]", options.frames, to_frames,
          "Renders these frames of a glTF animation, or of inputs such as smoke.####.vdb, fire_%d.vdb or pyro.$F4.vdb.")
      .add("--turntable", "N", options.turntable, whole_in(1, max_views),
           "Renders N numbered frames of one turn around the up axis.")
      .add_switch("--spin", options.spins, "Makes a turntable turn the subject, under a fixed camera and fixed lights.")
      .add("--poses", "FILE.json", options.poses, to_path,
           "Writes a turntable's cameras, as a transforms.json has them.");
  Flags(command, "Long jobs")
      .add("--checkpoint", "FILE", options.checkpoint, to_path,
           "Saves the samples so far, at intervals and when the render is stopped.")
      .add("--checkpoint-every", "S", options.checkpoint_seconds, real_in(1e-3, 1e9),
           "Sets the seconds between checkpoints. Default: 300.")
      .add("--shard", "I/N|auto", options.shard, to_shard,
           "Renders share I of N, from 0, of the frames or samples. With auto, Slurm or mpirun gives I and N.")
      .add_switch("--resume", options.resumes,
                  "Continues from the checkpoint, if there is one, and skips finished frames.");
}

void add_batch_flags(CLI::App& command, BatchOptions& options) {
  command.footer(
      "A model that fails gets a line in DIR/errors.jsonl, and the exit status is 1. A rerun skips finished models.");
  add_input_flags(command, options.request, true);
  add_device_flags(command, options);
  add_picture_flags(command, options.request, options.stats);
  add_pass_files_flag(command, heading::passes, options.has_pass_files);
  remove_flags(command, {"INPUT", "--time", "--camera", "--fps", "--flat", "--normalize"});
  command.get_option("--size")->description("Sets the width and height of the images in pixels. Default: 512x512.");
  command.get_option("--spp")->description("Sets the number of samples per pixel. Default: 128.");
  command.get_option("--seed")->description(
      "Seeds the random numbers. The same seed gives the same cameras and images.");
  command.get_option("--transparent")->description("Makes the background transparent, which is the default here.");
  command
      .add_option_function<std::string>(
          "LIST", [&options](const std::string& list) { options.request.inputs = {list}; },
          "A folder of models, or a text file with a path, or a JSON object with options too, on each line")
      ->type_name("")
      ->required();
  Flags(command, heading::output)
      .add("-o,--output", "DIR", options.output, to_path, "Names the folder that gets a subfolder for each model.")
      .add("--format", "NAME", options.extension, to_image_extension,
           "Chooses the format of the images: png (the default), exr or jpg.");
  command.get_option("--output")->required();
  command.add_flag("--opaque", options.is_opaque, "Shows the background.")->group("Passes")->excludes("--transparent");
  command.get_option("--tone-map")->description("Chooses the tone map, as for render. Default: that of --look.");
  command.get_option("--look")->description(
      "Chooses the default light and tone map: neutral (the default here), product, or auto for each format's own.");
  const SettingTable table = settings_of(static_cast<DatasetOptions&>(options));
  for (const std::string_view title : {views_heading, datasets_heading}) Flags(command, title).add_all(table);
  Flags(command, "Long jobs")
      .add("--timeout", "S", options.timeout_seconds, real_in(1e-3, 1e9),
           "Gives up a model that takes more than S seconds to load and render. Default: 600.")
      .add("--shard", "I/N|auto", options.shard, to_shard,
           "Renders share I of N, from 0, of the models. With auto, Slurm or mpirun gives I and N.")
      .add_switch("--strict", options.is_strict,
                  "Fails a model that has a warning, and a model file of a format that sundog cannot read.")
      .add_switch("--resume", options.resumes, "Changes nothing, because a batch always skips finished models.");
}

void add_merge_flags(CLI::App& command, MergeOptions& options) {
  command.footer("The parts carry their settings, so neither the scene nor a GPU is needed.");
  command.add_option("PART", options.parts, "The .film files of all shards, in any order")->type_name("")->required();
  add_quiet_flag(command, options);
  const SettingTable table = settings_of(options.display);
  Flags(command, heading::output)
      .add("-o,--output", "FILE", options.output, to_output,
           "Names the image: .png, .jpg, .exr, .pfm or .hdr; or a .film of the whole.")
      .add(table, "exposure", "Replaces the exposure that the parts carry.")
      .add(table, "tone-map", fmt::format("Replaces the parts' tone mapping curve: {}.", list_names(tone_maps)));
  for (const char* name : {"color-space", "half", "compression", "ocio", "ocio-display", "ocio-view"})
    Flags(command, heading::output).add(table, name, "Replaces the choice that the parts carry.");
  command.get_option("--output")->required();
  add_pass_files_flag(command, heading::output, options.has_pass_files);
}

void settle(const CLI::App& command, BatchOptions& options) {
  settle_job(command, options);
  try {
    check_dataset_options(options);
  } catch (const Error& error) {
    throw CLI::ValidationError(error.what());
  }
  refuse_if(options.extension == ".jpg" && options.request.render.values().is_transparent, "--format",
            "jpg has no alpha for --transparent");
}

void settle(const CLI::App& command, RenderOptions& options) {
  settle_job(command, options);
  // Without a command, these mean a render and not the viewer.
  constexpr const char* for_files[] = {"--output",    "--stats",       "--time",       "--frames",
                                       "--turntable", "--shard",       "--checkpoint", "--aov",
                                       "--aov-files", "--transparent", "--noise"};
  options.asks_for_file = !options.is_preview || std::ranges::any_of(for_files, [&](const char* flag) {
    return options.flags.contains(flag);
  });
  const Overrides<RenderSettings>& given = options.request.render;
  const bool has_frames = options.turntable || options.frames, has_checkpoint = !options.checkpoint.empty();
  const bool is_video = is_video_name(options.output);
  refuse_if(is_video && !has_frames, "--output", "a video needs --turntable or --frames");
  refuse_if(is_video && (options.shard || !given.values().passes.empty()), "--output",
            "a video has no place for --shard or --aov; write numbered frames");
  refuse_if(options.spins && !options.turntable, "--spin", "needs --turntable");
  refuse_if(!options.poses.empty() && !options.turntable, "--poses", "needs --turntable");
  refuse_if(is_same_file(options.poses, options.stats) || is_same_file(options.poses, options.checkpoint) ||
                is_same_file(options.poses, options.output),
            "--poses", "must be a file of its own");
  refuse_if(options.turntable && options.frames, "--turntable", "does not go with --frames");
  refuse_if(has_frames && is_film_name(options.output), "--output", "a .film holds one image, not frames");
  refuse_if(options.resumes && !has_checkpoint && !has_frames && !is_film_name(options.output), "--resume",
            "needs --checkpoint FILE");
  refuse_if(options.shard && !has_frames && options.request.seconds && !given.has(&RenderSettings::samples), "--shard",
            "needs --spp beside --time, to know which samples are whose");
  refuse_if(options.shard && options.shard->count > 1 && !has_frames && given.values().noise > 0, "--shard",
            "cannot split one image's samples under --noise, where each depends on those before");
  refuse_if(is_same_file(options.checkpoint, options.stats) ||
                (is_same_file(options.checkpoint, options.output) && !is_film_name(options.output)),
            "--checkpoint", "must be a file of its own");
}

}  // namespace sundog
