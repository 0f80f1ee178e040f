#include "tests/support/files.h"

#include <cstdlib>

#include "assets/builtin.h"
#include "core/text.h"

namespace sundog {
namespace {

std::string replaced(const std::string& text, char from, std::string_view to) {
  std::string result;
  for (const char c : text) result += c == from ? to : std::string_view(&c, 1);
  return result;
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::string name = (std::filesystem::temp_directory_path() / "sundog-tést XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) fail("{}: cannot make a scratch folder", name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string FileTest::write(const std::string& name, std::string_view bytes) const {
  std::filesystem::create_directories(Path(path(name)).parent_path());
  write_file(path(name), bytes);
  return path(name);
}

Scene FileTest::load(const std::string& input, const LoadOptions& options) {
  Warnings found;
  LoadOptions all = options;
  all.add_builtin = add_builtin;
  Scene scene = load_scene({&input, 1}, all, found);
  warnings_ = found.list();
  return scene;
}

std::string FileTest::load_error(const std::string& input) {
  return error_of([&] { load(input); });
}

void SharedDataTest::SetUp() {
  if (std::filesystem::exists(data(""))) return;
  ASSERT_EQ(std::getenv("SUNDOG_REQUIRE_SHARED"), nullptr) << data("") << " is missing";
  GTEST_SKIP() << data("") << " is missing";
}

std::string SharedDataTest::data(const std::string& name) { return SUNDOG_SHARED_DIR "/data/" + name; }

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

std::vector<std::string> text_variants(const std::string& text) {
  std::string utf16 = "\xff\xfe";
  for (const char c : text) utf16.append({c, '\0'});
  return {text,
          std::string(utf8_mark) + text,
          replaced(text, '\n', "\r\n"),
          replaced(text, '\n', "\r"),
          replaced(text, '\n', " \t\n\n"),
          replaced(text, ' ', "\t"),
          std::string(trimmed(text)),
          utf16};
}

}  // namespace sundog
