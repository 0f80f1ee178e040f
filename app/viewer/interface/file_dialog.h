// Asks for a file to open or to save.
#pragma once

#include <functional>
#include <vector>

#include "core/file.h"

namespace sundog {

class FileDialog {
 public:
  struct Request {
    std::string title, action;
    Path suggestion;
    std::vector<std::string>
        extensions;           ///< Of the files that are listed. A name to save under gets the first if it has none.
    bool overwrites = false;  ///< Asks before it takes a file that exists.
    std::function<void(const Path&)> use;
  };

  void open(Request request);
  void draw();

 private:
  void enter(const Path& folder);
  void accept();

  Request request_;
  Path folder_ = ".";
  std::vector<std::pair<bool, std::string>> entries_;  ///< Whether it is a file, and its name.
  std::string name_;
  Path confirmed_path_;
  bool is_opening_ = false, needs_focus_ = false;
};

}  // namespace sundog
