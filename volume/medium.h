// Participating media: where a ray collides, and how much light gets through.
//
// A coloured medium is tracked at the rate of one channel, and the result is weighted by the balance heuristic over
// all three (Miller, Georgiev and Jarosz 2019). Density is grey, so those weights need only a Flight's two sums.
#pragma once

#include "core/spectrum.h"
#include "volume/tracker.h"

namespace sundog {

/// Kernels come in two builds, so that scenes without transfer functions, tints, fire or isosurfaces do not
/// pay for their registers. On plain media both give the same bits.
enum class Media : uint8_t { Plain, Rich };

/// The channel whose rate a flight uses.
struct ChannelChoice {
  Spectrum chances;
  float extinction;
};

/// Picks a channel in proportion to what the path still carries of it.
SUNDOG_HD ChannelChoice choose_channel(Spectrum extinction, Spectrum throughput, PhiloxStream& random) {
  if (is_gray(extinction)) return {Spectrum{}, extinction[0]};
  const Spectrum chances = abs(throughput) / max(sum(abs(throughput)), 1e-36f);
  const float u = to_unit(random.next().a) * sum(chances);
  const int channel = u < chances[0] || chances[1] + chances[2] == 0   ? 0
                      : u < chances[0] + chances[1] || chances[2] == 0 ? 1
                                                                       : 2;
  return {chances, extinction[channel]};
}

/// Each channel's probability of this flight, exp(-extinction column) extinction^collisions, over the mixture's.
SUNDOG_HD Spectrum channel_weights(Spectrum extinction, Spectrum chances, const Flight& flight) {
  if (is_gray(extinction)) return Spectrum::flat(1);
  constexpr float never = -1e30f;
  Spectrum logs{};
  SUNDOG_UNROLL
  for (int channel = 0; channel < Spectrum::channels; ++channel) {
    const float rate = extinction[channel];
    const float value = madd(static_cast<float>(flight.collisions), logf(max(rate, 1e-36f)), -rate * flight.column);
    logs.set(channel, chances[channel] > 0 ? max(value, never) : never);
  }
  const Spectrum likelihoods = exp(logs - Spectrum::flat(max_component(logs)));
  return likelihoods / max(dot(likelihoods, chances), 1e-30f);
}

template <Media Kind = Media::Rich, class Stop>
SUNDOG_HD Flight track(const MediumView& medium, const Ray& ray, float extinction, PhiloxStream& random, Stop stop,
                       const Exposure& exposure) {
  if (Kind == Media::Rich && exposure.blurs(medium.flow))
    return track_grid(medium.flow.density_reach, transformed(medium.clip.clipped(ray), medium.flow.world_to_lattice),
                      extinction, extinction, random, stop, FlowingDensity{&medium, exposure.frames});
  const Ray local = medium.to_grid(medium.clip.clipped(ray));
  const float peak_extinction = max_component(medium.properties.extinction);
  return Kind == Media::Rich && !medium.transfer.empty()
             ? track_grid(medium.grid, local, extinction, peak_extinction, random, stop, MappedDensity{&medium})
             : track_grid(medium.grid, local, extinction, peak_extinction, random, stop);
}

/// Finite, so that a channel without extinction gives zero rather than NaN.
SUNDOG_HD float finite_length(const Ray& ray) { return min(ray.t_max - ray.t_min, 1e30f); }

struct Collision {
  bool happened;
  float t;
  Spectrum weight;  ///< For the path's throughput, whether or not it happened. The albedo is not included.
};

/// Delta tracking. The ray's direction has unit length.
template <Media Kind = Media::Rich>
SUNDOG_HD Collision sample_collision(const MediumView& medium, const Ray& ray, Spectrum throughput,
                                     PhiloxStream& random, const Exposure& exposure = {}) {
  const Spectrum extinction = medium.properties.extinction_in(exposure.wavelengths);
  const ChannelChoice channel = choose_channel(extinction, throughput, random);
  Flight flight;
  if (medium.has_grid) {
    flight =
        track<Kind>(medium, ray, channel.extinction, random, [](float ratio, float u) { return u < ratio; }, exposure);
  } else {
    const float distance = sample_column(channel.extinction, random.next().a), length = finite_length(ray);
    flight = {distance < length, ray.t_min + distance, min(distance, length), distance < length ? 1U : 0U};
  }
  return {flight.stopped, flight.t, channel_weights(extinction, channel.chances, flight)};
}

/// Exact for a homogeneous medium.
template <Media Kind = Media::Rich>
SUNDOG_HD Spectrum estimate_transmittance(const MediumView& medium, const Ray& ray, Spectrum throughput,
                                          PhiloxStream& random, const Exposure& exposure = {}) {
  const Spectrum extinction = medium.properties.extinction_in(exposure.wavelengths);
  if (!medium.has_grid) return exp(extinction * -finite_length(ray));
  const ChannelChoice channel = choose_channel(extinction, throughput, random);
  RatioTracking tracking;
  const Flight flight = track<Kind>(
      medium, ray, channel.extinction, random, [&tracking](float ratio, float u) { return tracking.stops(ratio, u); },
      exposure);
  return flight.stopped ? Spectrum{} : channel_weights(extinction, channel.chances, flight) * tracking.passed;
}

}  // namespace sundog
