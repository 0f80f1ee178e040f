// What the options ask to be done with a finished image.
#pragma once

#include "app/messages.h"
#include "session/output/finishing.h"
#include "session/setup.h"

namespace sundog {

/// For an image of `shot` that has so many samples.
Finishing plan_finishing(const JobOptions& options, const Shot& shot, uint32_t samples);

void warn_of_idle_exposure(const Overrides<RenderSettings>& given, const Path& output);

}  // namespace sundog
