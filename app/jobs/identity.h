// What decides a render's pixels, so that the work of two runs is joined only if it belongs together.
#pragma once

#include "app/options.h"
#include "session/setup.h"

namespace sundog {

/// Named facts, such as "--seed" or "the file wood.png", with their values. All of it is valid UTF-8.
using Identity = std::map<std::string, std::string>;

/// 16 hexadecimal digits. It finds accidents, not forgeries.
std::string digest(std::string_view bytes);
std::string file_digest(const Path& path);
/// As a fact's value, which messages then do not show.
std::string marked_digest(const std::string& digest);

/// Each flag that can change the files and is not among `left_out`, as it was typed.
Identity typed_flags(const JobOptions& options, std::initializer_list<std::string_view> left_out);
/// Those of them that leave the samples as they are, and change what is made of them.
Identity display_flags(const JobOptions& options);
/// Those of them that shape the scene. The others end up in the settings or the camera, however they were spelled.
Identity scene_flags(const JobOptions& options);
/// Puts the contents of --env's file in place of its name.
Identity with_environment_digest(Identity identity, const JobOptions& options);

/// The contents of the inputs, of the other `files` that were read, and of the volumes. Neither the inputs' names nor
/// their folder counts, and nor does the tree.
Identity content_identity(const JobOptions& options, const Shot& shot, std::span<const Path> files);

/// `content`, and all else that the samples depend on. Their number is not part of it, nor how they are displayed.
Identity sample_identity(const JobOptions& options, const Shot& shot, Identity content, bool is_gpu);

/// Whether it has volumes, and none is laid flat.
bool has_only_whole_bricks(const Identity& identity);
/// Whether it has volumes, as version 1 of the scene file places and shows them.
bool has_first_volume_rules(const Identity& identity);
bool is_traced_without_guiding(const Identity& identity);
/// Version 0.1.0 left pbrt's shutter out of the sensitivity. That only scales the sums, so they are still of use.
void migrate_identity(Identity& stored, const Identity& wanted);

/// Such as "--seed is 1 there and 2 here". Empty if there are none.
std::string list_differences(const Identity& there, const Identity& here);

}  // namespace sundog
