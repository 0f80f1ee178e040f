#include "app/soak/report.h"

#include "app/jobs/checkpoint.h"
#include "app/messages.h"
#include "app/progress.h"
#include "app/soak/replay.h"
#include "formats/image/image_file.h"
#include "session/output/display_image.h"

namespace sundog {
namespace {

constexpr int report_version = 1;
constexpr uint64_t max_listed_outliers = 20;

/// Unlike fmt::print(), it does not mind a closed stream.
template <class... Args>
void print_out(fmt::format_string<Args...> format, Args&&... args) {
  std::fputs(fmt::format(format, std::forward<Args>(args)...).c_str(), stdout);
}

/// A file that cannot be written must not hide the fault.
bool try_writing(const std::function<void()>& write) {
  try {
    write();
    return true;
  } catch (const std::exception& error) {
    say("sundog: error: {}", error.what());
    return false;
  }
}

}  // namespace

SoakReport::SoakReport(const SoakOptions& options) : options_(options) {
  if (!options_.fault_folder.empty()) {
    std::error_code error;
    std::filesystem::create_directories(options_.fault_folder, error);
    if (error) fail("{}: cannot make the folder: {}", options_.fault_folder.string(), error.message());
  }
  for (const Path& path : {options_.report, options_.contact_sheet, options_.fault_folder / "soak-fault.json"}) {
    if (!path.empty()) require_writable(path);
    require_no_film(path);
  }
  if (!options_.contact_sheet.empty()) sheet_.emplace();
}

void SoakReport::set_device(const Backend& backend) {
  const std::scoped_lock lock(mutex_);
  device_ = backend.name();
  facts_ = backend.facts();
  stopwatch_ = {};
}

void SoakReport::begin_frame(const SoakFrame& frame) {
  const std::scoped_lock lock(mutex_);
  frame_ = frame;
}

void SoakReport::update(const std::function<void(SoakFigures&)>& change) {
  const std::scoped_lock lock(mutex_);
  change(figures_);
}

size_t SoakReport::fault_count() const {
  const std::scoped_lock lock(mutex_);
  return faults_.size();
}

DisplayImage SoakReport::display(const Image& image) const {
  return tone_map(image, frame_.settings.exposure, frame_.settings.display_curve());
}

void SoakReport::add_picture(const Image& image) {
  const std::scoped_lock lock(mutex_);
  if (sheet_) sheet_->add(frame_, display(image));
}

void SoakReport::add_fault(const Fault& fault, const Image* image) {
  const std::scoped_lock lock(mutex_);
  JsonOutput entry = fault_json(frame_, fault);
  ProgressBar::clear_line();
  say("sundog: fault in frame {} ({}{}, {}, {}x{}){}: {}", frame_.number,
      frame_.scene.empty() ? "" : frame_.scene + ", ", frame_.pose, name_of(render_modes, frame_.settings.mode),
      frame_.settings.width, frame_.settings.height,
      fault.pixel ? fmt::format(" at pixel {}, {}", entry["pixel"][0].get<int>(), entry["pixel"][1].get<int>()) : "",
      fault.message);
  // No earlier fault's file is replaced, of this soak or another.
  Path replay;
  std::error_code ignored;
  for (int copy = 1; replay.empty() || std::filesystem::exists(replay, ignored); ++copy)
    replay = options_.fault_folder /
             fmt::format("soak-fault-{}{}.json", frame_.number, copy > 1 ? fmt::format("-{}", copy) : "");
  const Path picture = Path(replay).replace_extension(".png");
  if (try_writing([&] { write_file(replay, json_text(replay_json(options_, device_, frame_, fault))); })) {
    entry["replay"] = replay.string();
    say("  To see it again: sundog soak --replay {}{}", shell_word(replay.string()),
        options_.has_window ? " --window" : "");
  }
  if (image != nullptr && try_writing([&] { write_image(picture, display(*image)); })) {
    entry["image"] = picture.string();
    say("  Its image: {}", picture.string());
  }
  faults_.push_back(entry);
}

void SoakReport::add_outlier(double seconds, double mean_seconds) {
  const std::scoped_lock lock(mutex_);
  if (++figures_.outliers > max_listed_outliers) return;
  outliers_.push_back({{"frame", frame_.number},
                       {"scene", frame_.scene},
                       {"pose", frame_.pose},
                       {"mode", name_of(render_modes, frame_.settings.mode)},
                       {"ms", 1e3 * seconds},
                       {"mean_ms", 1e3 * mean_seconds}});
}

std::string SoakReport::status() const {
  const std::scoped_lock lock(mutex_);
  return fmt::format("{} frames, {:.3g} rays, {} faults", figures_.frames, static_cast<double>(figures_.rays),
                     faults_.size());
}

JsonOutput SoakReport::json(std::string_view ending) const {
  const SoakFigures& f = figures_;
  JsonOutput report{{"sundog_soak", report_version},
                    {"ending", ending},
                    {"frames", f.frames},
                    {"rays", f.rays},
                    {"faults", faults_.size()},
                    {"seconds", stopwatch_.seconds()},
                    {"seed", options_.request.render.values().seed},
                    {"inputs", options_.request.inputs},
                    {"device", device_}};
  for (const auto& [label, fact] : facts_) report[lowercase(label)] = fact;
  if (f.uses_interop) report["interop"] = *f.uses_interop;
  report.update(JsonOutput{{"brute_force_rays", f.brute_force_rays},
                           {"dense_walk_rays", f.dense_walk_rays},
                           {"compared_frames", f.compared_frames},
                           {"returns_to_first_pose", f.returns},
                           {"edits", f.edits},
                           {"deepest_stack", f.deepest_stack},
                           {"stack_capacity", TraversalStack::capacity},
                           {"longest_launch_ms", 1e3 * f.longest_launch},
                           {"slowest_frame_ms", 1e3 * f.slowest_frame},
                           {"outliers", f.outliers},
                           {"memory_growth_bytes", f.memory_growth},
                           {"poses", f.poses}});
  for (const auto& [mode, count] : f.modes) report["modes"][name_of(render_modes, mode)] = count;
  report["fault_list"] = faults_;
  report["outlier_list"] = outliers_;
  return report;
}

void SoakReport::print_summary(std::string_view ending) const {
  const SoakFigures& f = figures_;
  const size_t faults = faults_.size();
  print_out("{} in {} frame{} and {} rays on {}, in {:.1f} s{}.\n",
            faults == 0 ? "No fault" : fmt::format("{} fault{}", faults, faults == 1 ? "" : "s"), f.frames,
            f.frames == 1 ? "" : "s", f.rays, device_, stopwatch_.seconds(),
            ending == "interrupted" ? "; interrupted"
            : ending == "error"     ? "; stopped by an error"
                                    : "");
  if (options_.is_quiet) return;
  print_out("  Rays checked     {} against brute force, {} against the dense walk\n", f.brute_force_rays,
            f.dense_walk_rays);
  print_out("  Bits compared    {} frames with the unchecked kernels, {} returns to the first pose\n",
            f.compared_frames, f.returns);
  print_out("  Edits            {} committed\n", f.edits);
  print_out("  Deepest stack    {} of {} entries\n", f.deepest_stack, TraversalStack::capacity);
  print_out("  Slowest          frame {:.1f} ms, launch {:.1f} ms; {} outliers\n", 1e3 * f.slowest_frame,
            1e3 * f.longest_launch, f.outliers);
  if (f.memory_growth.empty()) return;
  print_out("  Memory growth    {} bytes of the host's heap, {} on the GPU{}\n", f.memory_growth.at("host_heap"),
            f.memory_growth.at("gpu_held"), f.has_judged_memory ? "" : "; too few frames to tell a leak");
}

void SoakReport::finish(std::string_view ending) {
  const std::scoped_lock lock(mutex_);
  ProgressBar::clear_line();
  if (ending != "error" || figures_.frames > 0) print_summary(ending);
  bool is_written =
      options_.report.empty() || try_writing([&] { write_file(options_.report, json_text(json(ending))); });
  is_written &= !sheet_ || try_writing([&] { write_image(options_.contact_sheet, sheet_->picture()); });
  if (!faults_.empty() && std::fflush(stdout) != 0) std::clearerr(stdout);  // the fault decides the exit status
  if (!is_written && faults_.empty()) fail("the soak's results were not all written");
}

}  // namespace sundog
