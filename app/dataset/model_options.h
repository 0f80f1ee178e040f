// From a batch's flags, and from what its list says of one model, to what is rendered.
#pragma once

#include "app/options.h"
#include "formats/json_node.h"

namespace sundog {

/// Throws, starting with a flag's name, if they do not go together.
void check_dataset_options(const BatchOptions& options);
/// Reads the file of cameras, and lists the folders of environments and backgrounds.
void read_dataset_files(BatchOptions& options, Warnings& warnings);
/// Fills in a batch's defaults.
BatchOptions with_batch_defaults(BatchOptions options);

/// The keys of a line in a list, but for the model's own path, as flags.
NamedSettings read_model_settings(const JsonNode& line, std::string_view path_key);
/// With the defaults too. Paths in `own` start from the batch's folder.
BatchOptions with_model_settings(BatchOptions options, const NamedSettings& own, Warnings& warnings);

}  // namespace sundog
