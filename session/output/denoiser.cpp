#include "session/output/denoiser.h"

#include "renderer/backend.h"
#include "session/output/oidn.h"

namespace sundog {
namespace {

using OidnObject = std::unique_ptr<void, void (*)(void*)>;

/// Takes the geometric mean of the tiles that are not black to middle grey. The library can find such a scale itself,
/// but promises no order for its sum.
float denoiser_input_scale(std::span<const float> tile_means) {
  double log_sum = 0, tiles = 0;
  for (const float mean : tile_means) {
    if (!(mean > 1e-8f && std::isfinite(mean))) continue;
    log_sum += std::log2(mean);
    ++tiles;
  }
  return tiles > 0 ? static_cast<float>(0.18 / std::exp2(log_sum / tiles)) : 1;
}

Device cpu_device() { return Device({DeviceRequest::Kind::Cpu}); }

}  // namespace

/// One of the library's devices, with the buffers and the filter for one size of image.
class Denoiser::State {
 public:
  State(const Device& device, Use use) : use_(use), processor_(device) {
    if (device.is_gpu()) {
      const int index = device.backend().gpu_index();
      void* const default_stream = nullptr;
      device_.reset(api_.new_cuda_device(&index, &default_stream, 1));
      if (device_) api_.commit_device(device_.get());
      if (api_.get_device_error(device_.get(), nullptr) != 0 || !device_) processor_ = cpu_device();
    }
    if (!is_gpu()) {
      device_.reset(api_.new_device(Oidn::cpu_device));
      api_.set_device_bool(device_.get(), "setAffinity", false);  // the threads are the renderer's too
      api_.commit_device(device_.get());
      has_succeeded();
    }
    const int version = api_.get_device_int(device_.get(), "version");
    library_ = fmt::format("Open Image Denoise {}.{}.{}", version / 10000, version / 100 % 100, version % 100);
  }

  const std::string& library() const { return library_; }
  bool is_gpu() const { return processor_.is_gpu(); }

  /// The image is in this processor's memory.
  bool denoise(const DeviceFrames& image, bool is_cut_out, const std::function<bool()>& goes_on, float kept_share) {
    goes_on_ = &goes_on;
    const Span<Rgb> albedo = image.passes.guide_albedo, normal = image.passes.guide_normal;
    prepare({image.width, image.height, !albedo.empty(), is_cut_out});
    job_.color = image.color;
    job_.alpha = image.alpha;
    job_.normals = normal;
    job_.kept_share = kept_share;
    const auto filter = [&](Span<Rgb> from, Span<Rgb> to, float input_scale) {
      return run({{"color", from}, {"albedo", albedo}, {"normal", normal}, {"output", to}}, input_scale);
    };
    help(DenoisingJob::Step::MeasureTiles, job_.tile_means.size);
    if (!filter(image.color, job_.clean_color, denoiser_input_scale(memory_->read(job_.tile_means)))) return false;
    if (is_cut_out) {
      help(DenoisingJob::Step::PrepareAlpha, image.color.size);
      if (!filter(job_.coverage, job_.clean_coverage, 1)) return false;
    }
    help(is_cut_out ? DenoisingJob::Step::MergeAlpha : DenoisingJob::Step::MergeColor, image.color.size);
    processor_.backend().wait();
    return true;
  }

 private:
  struct Layout {
    int width = 0, height = 0;
    bool has_guides = false, has_alpha = false;

    bool operator==(const Layout&) const = default;
  };

  /// False if the work was stopped. Throws if it failed.
  bool has_succeeded() {
    const char* message = nullptr;
    const int error = api_.get_device_error(device_.get(), &message);
    if (error == 0 || error == Oidn::cancelled) return error == 0;
    layout_ = {};
    fail("Open Image Denoise failed: {}", message != nullptr ? message : "it gives no reason");
  }

  void make_filter(bool has_guides) {
    filter_.reset(api_.new_filter(device_.get(), "RT"));
    has_succeeded();
    api_.set_filter_bool(filter_.get(), "hdr", true);
    api_.set_filter_int(filter_.get(), "quality",
                        use_ == Use::Final     ? Oidn::high_quality
                        : use_ == Use::Preview ? Oidn::balanced_quality
                                               : Oidn::fast_quality);
    // Their samples make the guides nearly clean. Denoising them first would triple the time, for a few per cent.
    api_.set_filter_bool(filter_.get(), "cleanAux", has_guides && use_ == Use::Final);
    const auto goes_on = [](void* state, double /*fraction*/) {
      const std::function<bool()>& ask = *static_cast<State*>(state)->goes_on_;
      return !ask || ask();
    };
    // A GPU is done before anyone would stop it.
    if (use_ == Use::Preview && !is_gpu()) api_.set_filter_monitor(filter_.get(), goes_on, this);
  }

  void prepare(Layout layout) {
    if (layout == layout_) return;
    filter_.reset();
    layout_ = {};
    memory_ = processor_.backend().make_memory();
    const size_t pixels = static_cast<size_t>(layout.width) * static_cast<size_t>(layout.height);
    job_ = {.width = layout.width, .height = layout.height, .clean_color = memory_->allocate<Rgb>(pixels)};
    job_.tile_means = memory_->allocate<float>(static_cast<size_t>(job_.tile_columns()) *
                                               ((layout.height - 1) / DenoisingJob::tile_side + 1));
    job_.patches = memory_->allocate<uint8_t>(layout.has_alpha ? pixels : 0);
    for (Span<Rgb>* image : {&job_.coverage, &job_.clean_coverage})
      *image = memory_->allocate<Rgb>(layout.has_alpha ? pixels : 0);
    make_filter(layout.has_guides);
    layout_ = layout;
  }

  /// Other pixels of the same size cost the library nothing to take on.
  bool run(std::initializer_list<std::pair<const char*, Span<Rgb>>> images, float input_scale) {
    for (const auto& [role, pixels] : images) {
      if (pixels.empty()) continue;
      api_.set_filter_image(filter_.get(), role, pixels.data, Oidn::float3_format, static_cast<size_t>(layout_.width),
                            static_cast<size_t>(layout_.height), 0, 0, 0);
    }
    api_.set_filter_float(filter_.get(), "inputScale", input_scale);
    api_.commit_filter(filter_.get());
    api_.execute_filter(filter_.get());
    return has_succeeded();
  }

  void help(DenoisingJob::Step step, size_t count) {
    job_.step = step;
    processor_.backend().help_denoise(job_, count);
  }

  const Oidn& api_ = Oidn::get();
  const Use use_;
  Device processor_;
  const std::function<bool()>* goes_on_ = nullptr;
  std::string library_;
  Layout layout_;
  std::unique_ptr<Memory> memory_;
  DenoisingJob job_;
  OidnObject device_{nullptr, api_.release_device};
  OidnObject filter_{nullptr, api_.release_filter};
};

void require_denoiser() { Oidn::get(); }

Denoiser::Denoiser(const Device& device, Warn warn, Use use)
    : warn_(std::move(warn)), use_(use), state_(std::make_unique<State>(device, use)) {}
Denoiser::~Denoiser() = default;

std::string Denoiser::name() const {
  const std::scoped_lock lock(mutex_);
  return fmt::format("{} on the {}", state_->library(), state_->is_gpu() ? "GPU" : "CPU");
}

std::string Denoiser::library() const {
  const std::scoped_lock lock(mutex_);
  return state_->library();
}

bool Denoiser::is_on_gpu() const {
  const std::scoped_lock lock(mutex_);
  return state_->is_gpu();
}

bool Denoiser::denoise(const DeviceFrames& image, bool is_cut_out, const std::function<bool()>& goes_on,
                       float kept_share) {
  const std::scoped_lock lock(mutex_);
  if (state_->is_gpu()) {
    try {
      return state_->denoise(image, is_cut_out, goes_on, kept_share);
    } catch (const DeviceFault&) {
      throw;
    } catch (const Error& error) {
      if (warn_) warn_(fmt::format("{}; denoising on the CPU instead of the GPU", error.what()));
      state_ = std::make_unique<State>(cpu_device(), use_);
    }
  }
  if (image.memory->is_host()) return state_->denoise(image, is_cut_out, goes_on, kept_share);
  const DeviceFrames copy = host_frames(image.read_film(), image.read_passes());
  if (!state_->denoise(copy, is_cut_out, goes_on, kept_share)) return false;
  image.write_film(copy.read_film());
  return true;
}

}  // namespace sundog
