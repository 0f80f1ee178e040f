// The models of a batch, from a folder or a list.
#pragma once

#include "app/options.h"

namespace sundog {

struct BatchModel {
  std::string input;        ///< What to open.
  std::string source;       ///< The same relative to the folder or the list, if it lies below that.
  std::string name;         ///< Of its folder in the output. It follows from `source` and `settings` alone.
  bool is_foreign = false;  ///< It was found in a folder, and is of a format that sundog cannot read.
  NamedSettings settings;   ///< Its own, from a list in JSON.
};

/// The folder that `list` is, or lies in.
Path list_root(const std::string& list);

/// A folder's models are sorted by path, with the foreign ones last, and `output` is passed over. A list's keep their
/// order, each once. Throws if there are none.
std::vector<BatchModel> list_models(const std::string& list, const Path& output, Warnings& warnings);

}  // namespace sundog
