// Scratch folders, loading, and the data that is kept beside the project.
#pragma once

#include <gmock/gmock.h>

#include "formats/load.h"
#include "tests/support/numbers.h"

namespace sundog {

/// It starts empty, and is removed with all that is in it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  Path operator/(const std::string& name) const { return path_ / name; }

 private:
  Path path_;
};

/// Gives each test an empty folder.
class FileTest : public testing::Test {
 protected:
  std::string path(const std::string& name) const { return (folder_ / name).string(); }
  /// Returns the path.
  std::string write(const std::string& name, std::string_view bytes) const;

  Scene load(const std::string& input, const LoadOptions& options = LoadOptions());
  /// The message with which the input is refused; empty if it loads.
  std::string load_error(const std::string& input);
  /// Of the last load.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  TemporaryFolder folder_;
  std::vector<std::string> warnings_;
};

/// For tests that read public data. They skip if it is absent, or fail if SUNDOG_REQUIRE_SHARED is set.
class SharedDataTest : public FileTest {
 protected:
  void SetUp() override;
  static std::string data(const std::string& name);
};

/// The message of the Error that `work` throws; empty if it throws none.
std::string error_of(const std::function<void()>& work);

template <class... Parts>
auto mentions(const Parts&... parts) {
  return testing::AllOf(testing::HasSubstr(parts)...);
}

/// The same text as other tools would save it: with a byte-order mark, CRLF, tabs, or no final newline.
std::vector<std::string> text_variants(const std::string& text);

}  // namespace sundog
