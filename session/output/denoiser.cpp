#include "session/output/denoiser.h"

#include <algorithm>

#include "core/error.h"
#include "session/output/oidn.h"

namespace sundog {
namespace {

using OidnObject = std::unique_ptr<void, void (*)(void*)>;

/// Takes the geometric mean of the tiles that are not black to middle grey. The library can find such a scale itself,
/// but promises no order for its sum.
float denoiser_input_scale(const Image& image) {
  constexpr int tile = 16;
  double log_sum = 0, tiles = 0;
  for (int top = 0; top < image.height; top += tile) {
    for (int left = 0; left < image.width; left += tile) {
      double sum = 0, count = 0;
      for (int y = top; y < min(top + tile, image.height); ++y) {
        for (int x = left; x < min(left + tile, image.width); ++x, ++count) sum += max(luminance(image.at(x, y)), 0.0f);
      }
      if (!(sum > 1e-8 * count && std::isfinite(sum))) continue;
      log_sum += std::log2(sum / count);
      ++tiles;
    }
  }
  return tiles > 0 ? static_cast<float>(0.18 / std::exp2(log_sum / tiles)) : 1;
}

/// For each pixel, whether it lies in some square of 5x5 where `holds` is true throughout: a morphological opening.
template <class Predicate>
std::vector<uint8_t> holds_in_a_patch(const Image& image, const Predicate& holds) {
  constexpr int reach = 2;
  std::vector<uint8_t> marks(image.pixels.size()), in_row(marks.size());
  for (size_t i = 0; i < marks.size(); ++i) marks[i] = holds(i);
  const auto spread = [&](uint8_t value, const std::vector<uint8_t>& from, std::vector<uint8_t>& to, int dx, int dy) {
    for (int y = 0; y < image.height; ++y) {
      for (int x = 0; x < image.width; ++x) {
        bool is_near = false;
        for (int k = -reach; k <= reach; ++k)
          is_near |=
              from[image.index(clamp(x + k * dx, 0, image.width - 1), clamp(y + k * dy, 0, image.height - 1))] == value;
        to[image.index(x, y)] = is_near ? value : 1 - value;
      }
    }
  };
  for (const uint8_t value : {0, 1}) {
    spread(value, marks, in_row, 1, 0);
    spread(value, in_row, marks, 0, 1);
  }
  return marks;
}

}  // namespace

/// A device, with the buffers and filters for one size of image.
class Denoiser::State {
 public:
  State(std::optional<int> gpu_index, Use use) : use_(use) {
    if (gpu_index) {
      void* const default_stream = nullptr;
      device_.reset(api_.new_cuda_device(&*gpu_index, &default_stream, 1));
      if (device_) api_.commit_device(device_.get());
      is_gpu_ = api_.get_device_error(device_.get(), nullptr) == 0 && device_;
    }
    if (!is_gpu_) {
      device_.reset(api_.new_device(Oidn::cpu_device));
      api_.set_device_bool(device_.get(), "setAffinity", false);  // the threads are the renderer's too
      api_.commit_device(device_.get());
      has_succeeded();
    }
    const int version = api_.get_device_int(device_.get(), "version");
    library_ = fmt::format("Open Image Denoise {}.{}.{}", version / 10000, version / 100 % 100, version % 100);
  }

  const std::string& library() const { return library_; }
  bool is_gpu() const { return is_gpu_; }

  /// Returns false, and leaves the rendering as it was, if `goes_on` stopped it.
  bool denoise(Rendering& rendering, const std::function<bool()>& goes_on) {
    goes_on_ = &goes_on;
    const std::vector<Rgb>&albedo = rendering.guide_albedo.pixels, &normal = rendering.guide_normal.pixels;
    const bool has_guides = albedo.size() == rendering.image.pixels.size() && normal.size() == albedo.size();
    prepare({rendering.image.width, rendering.image.height, has_guides});
    if (layout_.has_guides) {
      api_.write_buffer(albedo_.get(), 0, bytes(), albedo.data());
      api_.write_buffer(normal_.get(), 0, bytes(), normal.data());
      if (albedo_filter_ && !(run(albedo_filter_) && run(normal_filter_))) return false;
    }
    Image image = rendering.image;
    if (!filter(image, denoiser_input_scale(image))) return false;
    if (!rendering.alpha.empty() && !filter_alpha(rendering, image)) return false;
    rendering.image = std::move(image);
    return true;
  }

 private:
  struct Layout {
    int width = 0, height = 0;
    bool has_guides = false;

    bool operator==(const Layout&) const = default;
  };

  size_t bytes() const {
    return sizeof(Rgb) * static_cast<size_t>(layout_.width) * static_cast<size_t>(layout_.height);
  }

  /// False if the work was stopped. Throws if it failed.
  bool has_succeeded() {
    const char* message = nullptr;
    const int error = api_.get_device_error(device_.get(), &message);
    if (error == 0 || error == Oidn::cancelled) return error == 0;
    layout_ = {};
    fail("Open Image Denoise failed: {}", message != nullptr ? message : "it gives no reason");
  }

  /// Denoises the first of the images in place.
  OidnObject make_filter(std::span<const std::pair<const char*, void*>> images) {
    OidnObject filter(api_.new_filter(device_.get(), "RT"), api_.release_filter);
    has_succeeded();
    const auto set_image = [&](const char* role, void* buffer) {
      api_.set_filter_image(filter.get(), role, buffer, Oidn::float3_format, static_cast<size_t>(layout_.width),
                            static_cast<size_t>(layout_.height), 0, 0, 0);
    };
    for (const auto& [role, buffer] : images) set_image(role, buffer);
    set_image("output", images.front().second);
    api_.set_filter_int(filter.get(), "quality", use_ == Use::Final ? Oidn::high_quality : Oidn::balanced_quality);
    const auto goes_on = [](void* state, double /*fraction*/) {
      const std::function<bool()>& ask = *static_cast<State*>(state)->goes_on_;
      return !ask || ask();
    };
    if (use_ == Use::Preview) api_.set_filter_monitor(filter.get(), goes_on, this);
    return filter;
  }

  void prepare(Layout layout) {
    if (layout == layout_) return;
    for (OidnObject* object : {&color_filter_, &albedo_filter_, &normal_filter_, &color_, &albedo_, &normal_})
      object->reset();
    layout_ = layout;
    for (OidnObject* buffer : {&color_, &albedo_, &normal_})
      buffer->reset(api_.new_buffer(device_.get(), bytes(), Oidn::device_storage));
    has_succeeded();
    const std::pair<const char*, void*> images[] = {
        {"color", color_.get()}, {"albedo", albedo_.get()}, {"normal", normal_.get()}};
    color_filter_ = make_filter(std::span(images).first(layout.has_guides ? 3 : 1));
    api_.set_filter_bool(color_filter_.get(), "hdr", true);
    // Guides that are denoised first can be trusted, which keeps more of their detail.
    if (layout.has_guides && use_ == Use::Final) {
      albedo_filter_ = make_filter({&images[1], 1});
      normal_filter_ = make_filter({&images[2], 1});
      api_.set_filter_bool(color_filter_.get(), "cleanAux", true);
    }
  }

  bool run(const OidnObject& filter) {
    api_.commit_filter(filter.get());
    api_.execute_filter(filter.get());
    return has_succeeded();
  }

  bool filter(Image& image, float input_scale) {
    api_.write_buffer(color_.get(), 0, bytes(), image.pixels.data());
    api_.set_filter_float(color_filter_.get(), "inputScale", input_scale);
    if (!run(color_filter_)) return false;
    api_.read_buffer(color_.get(), 0, bytes(), image.pixels.data());
    return has_succeeded();
  }

  /// Smoke and caught shadows make alpha as noisy as colour, so it is denoised as a grey image. The network never
  /// gives exactly 0 or 1, so where the render is wholly empty or solid, it has no say.
  bool filter_alpha(Rendering& rendering, Image& denoised) {
    std::vector<float>& alpha = rendering.alpha;
    const Image& raw = rendering.image;
    const auto is_unlit = holds_in_a_patch(raw, [&](size_t i) { return is_black(raw.pixels[i]); });
    const auto is_empty = holds_in_a_patch(raw, [&](size_t i) { return alpha[i] <= 0; });
    const auto is_solid = holds_in_a_patch(raw, [&](size_t i) { return alpha[i] >= 1; });
    Image coverage(raw.width, raw.height);
    std::ranges::transform(alpha, coverage.pixels.begin(), gray);
    if (!filter(coverage, 1)) return false;
    for (size_t i = 0; i < alpha.size(); ++i) {
      // A part too thin for a patch is told from smoke that happened to stop every sample by the guide's own rays.
      const bool is_thin_solid =
          alpha[i] >= 1 && layout_.has_guides && length(rendering.guide_normal.pixels[i]) > 0.97f;
      alpha[i] = is_empty[i] != 0                    ? 0
                 : is_solid[i] != 0 || is_thin_solid ? 1
                                                     : clamp(average(coverage.pixels[i]), 0.0f, 1.0f);
      if (is_unlit[i] != 0) denoised.pixels[i] = gray(0);
    }
    return true;
  }

  const Oidn& api_ = Oidn::get();
  const Use use_;
  const std::function<bool()>* goes_on_ = nullptr;
  std::string library_;
  bool is_gpu_ = false;
  Layout layout_;
  OidnObject device_{nullptr, api_.release_device};
  OidnObject color_{nullptr, api_.release_buffer}, albedo_{nullptr, api_.release_buffer},
      normal_{nullptr, api_.release_buffer};
  OidnObject color_filter_{nullptr, api_.release_filter}, albedo_filter_{nullptr, api_.release_filter},
      normal_filter_{nullptr, api_.release_filter};
};

void require_denoiser() { Oidn::get(); }

Denoiser::Denoiser(std::optional<int> gpu_index, Warn warn, Use use)
    : warn_(std::move(warn)), use_(use), state_(std::make_unique<State>(gpu_index, use)) {}
Denoiser::~Denoiser() = default;

std::string Denoiser::name() const {
  const std::scoped_lock lock(mutex_);
  return fmt::format("{} on the {}", state_->library(), state_->is_gpu() ? "GPU" : "CPU");
}

bool Denoiser::denoise(Rendering& rendering, const std::function<bool()>& goes_on) {
  const std::scoped_lock lock(mutex_);
  try {
    if (!state_->denoise(rendering, goes_on)) return false;
  } catch (const Error& error) {
    if (!state_->is_gpu()) throw;
    if (warn_) warn_(fmt::format("{}; denoising on the CPU instead of the GPU", error.what()));
    state_ = std::make_unique<State>(std::nullopt, use_);
    if (!state_->denoise(rendering, goes_on)) return false;
  }
  rendering.metadata.emplace_back("sundog:denoiser", state_->library());
  return true;
}

}  // namespace sundog
