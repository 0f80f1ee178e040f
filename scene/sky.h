// Ready-made environments.
#pragma once

#include "scene/scene.h"

namespace sundog {

struct Sky {
  double elevation_degrees = 40;
  double azimuth_degrees = -35;     ///< Of the sun, from +z towards +x.
  double sun_diameter_degrees = 2;  ///< Wider than the real 0.53, for softer shadows and quieter caustics.
  double haze = 1;                  ///< Aerosols, relative to a clear day.
  float intensity = 1;              ///< At 1, white paper facing the sun has a radiance near 1.
};

/// A clear atmosphere over grey ground, with +y up.
Environment sun_and_sky(const Sky& sky);

/// A dark backdrop, a soft light from above and a key light from the left, for a camera that looks along -z.
Environment studio(float intensity = 1);

/// A neutral grey room with large soft lights and no sun, for a camera that looks along -z. A matte surface that faces
/// the camera shows about its own colour.
Environment softbox();

/// For shop pictures, with a camera that looks along -z: a white sweep below and behind, which glass shows, and
/// softboxes with dark gaps between them, which give metal and glass their edges.
Environment light_tent();

}  // namespace sundog
