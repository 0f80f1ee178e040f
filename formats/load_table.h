// The settings that say how inputs are read.
#pragma once

#include "formats/load.h"
#include "scene/table/setting.h"

namespace sundog {

SettingTable settings_of(VolumeStyle& style);
SettingTable settings_of(ObjectOptions& object);
SettingTable settings_of(RawLayout& raw);
/// With those of its style and its raw layout.
SettingTable settings_of(LoadOptions& load);

}  // namespace sundog
