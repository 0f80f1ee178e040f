// Everything that follows from a row of the tables of settings, for every row.
#include "app/jobs/film_file.h"
#include "app/jobs/identity.h"
#include "app/viewer/document.h"
#include "session/output/metadata.h"
#include "tests/app/jobs/program_test.h"

namespace sundog {
namespace {

/// Valid, and not the value that the row has.
std::string other_value(const Setting& row) {
  const Syntax& syntax = row.value.syntax;
  const std::string present = row.value.text();
  if (row.name == "aov") return "depth";
  if (row.name == "shutter") return "0.25,0.5";
  if (!syntax.choices.empty())
    return std::string(syntax.choices.back() != present ? syntax.choices.back() : syntax.choices.front());
  const double low = max(syntax.low, 0.0), span = min(syntax.high - low, 8.0);
  const auto real = [&](double share) { return static_cast<float>(low + share * span); };
  switch (syntax.form) {
    using enum Syntax::Form;
    case Switch: return present == "true" ? "false" : "true";
    case Whole: return fmt::format("{}", low + min(span, 3.0));
    case Real: return fmt::format("{}", real(0.375));
    case Numbers:
    case Triple: return fmt::format("{},{}", real(0.125), real(0.25)) + (syntax.count > 2 ? ",0.5" : "");
    case Sides: return syntax.count == 2 ? "5x7" : "5x7x9";
    case Box: return "0,1,2,3,4,5";
    case List: return "1,2,3,4";
    case Paint: return "0.25,0.5,1";
    default: break;
  }
  const std::map<std::string_view, std::string> texts{
      {"device", "cpu"}, {"confine", "."}, {"light", "10,20"}, {"ocio", "/studio.ocio"}};
  return texts.contains(row.name) ? texts.at(row.name) : "studio";
}

struct Change {
  Setting row;  ///< With its default.
  std::string name, value;
  bool is_of_picture;  ///< The row is the camera's or the render's.

  std::string flag() const { return fmt::format("--{}={}", name, value); }
};

/// One for each setting there is.
std::vector<Change> all_changes() {
  static SceneRequest plain;
  SettingTable picture = settings_of(plain.camera);
  add_rows(picture, settings_of(plain.render));
  std::vector<Change> changes;
  for (const Setting& row : settings_of(plain)) {
    const bool is_of_picture = std::ranges::count(picture, row.name, &Setting::name) > 0;
    // That pose is only another way to set the eye, the target and up.
    if (row.value.set && row.name != "world-to-camera")
      changes.push_back({row, std::string(row.name), other_value(row), is_of_picture});
  }
  return changes;
}

Document document_of(const SceneRequest& request) {
  Document document{.inputs = {"builtin:cornell"}, .load = request.load};
  request.camera.apply(document.camera);
  request.render.apply(document.settings);
  return document;
}

/// As the library sets it.
Document changed_document(const Change& change) {
  SceneRequest request;
  set_setting(request, change.name, change.value);
  return document_of(request);
}

NamedSettings values_in(Document document) {
  document.settings.clamp = min(document.settings.clamp, 1e29f);  // JSON has no infinity
  NamedSettings values;
  for (const SettingTable& table :
       {settings_of(document.load), settings_of(document.camera), settings_of(document.settings)}) {
    for (const Setting& row : table) values.emplace_back(row.name, row.value.text());
  }
  return values;
}

RenderOptions render_options(const std::vector<std::string>& flags) {
  std::vector<const char*> words{"sundog", "render", "builtin:cornell"};
  for (const std::string& flag : flags) words.push_back(flag.c_str());
  return std::get<RenderOptions>(parse_command_line(static_cast<int>(words.size()), words.data()));
}

Identity identity_of(const std::vector<std::string>& flags) {
  const RenderOptions options = render_options(flags);
  const Document document = document_of(options.request);
  return sample_identity(options, {.camera = document.camera, .settings = document.settings}, {}, false);
}

using EverySetting = ProgramTest;

TEST_F(EverySetting, IsSetByItsNameAndListedByHelp) {
  ASSERT_EQ(shell("\"$S\" render --help"), 0);
  for (const Change& change : all_changes()) {
    SCOPED_TRACE(change.flag());
    SceneRequest request;
    set_setting(request, change.name, change.value);
    const SettingTable table = settings_of(request);
    EXPECT_NE(find_setting(table, change.name).value.text(), change.row.value.text());
    EXPECT_THAT(std::string(change.row.help.text), testing::MatchesRegex("[A-Z].*\\."));
    if (change.row.heading.empty()) continue;
    EXPECT_THAT(output, mentions(fmt::format("  --{} {}", change.name, change.row.value_name)));
    RenderOptions options = render_options({change.flag()});
    const SettingTable parsed = settings_of(options.request);
    EXPECT_EQ(find_setting(parsed, change.name).value.text(), find_setting(table, change.name).value.text());
  }
}

TEST_F(EverySetting, ComesBackFromASceneFile) {
  for (const Change& change : all_changes()) {
    if (change.row.key.empty()) continue;
    SCOPED_TRACE(change.flag());
    Document saved = changed_document(change);
    saved.load.volume_up = saved.load.volume_up.value_or(UpAxis::Own);  // the viewer always states it
    const std::string file = write("saved.json", scene_file_text(saved, path("")));
    Document read = read_saved_document(file, {}).value_or(Document{});
    apply_saved_view(file, read.camera, read.settings);
    EXPECT_EQ(values_in(read), values_in(saved));
  }
}

TEST_F(EverySetting, ComesBackFromTheViewersCommandLine) {
  for (const Change& change : all_changes()) {
    if (!change.is_of_picture) continue;
    SCOPED_TRACE(change.flag());
    Document shown = changed_document(change);
    shown.denoises = shown.settings.denoises;
    ASSERT_EQ(shell("sundog() { shift 2; printf '%s\\n' \"$@\"; }; " + command_line_of(shown, "a.png")), 0);
    const RenderOptions options = render_options(split_list(trimmed(output), '\n'));
    Document read;
    apply_saved_view(write("with.json", options.request.load.with), read.camera, read.settings);
    options.request.camera.apply(read.camera);
    options.request.render.apply(read.settings);
    EXPECT_EQ(values_in(read), values_in(shown));
  }
}

TEST_F(EverySetting, ChangesTheIdentityIfItInvalidatesSamples) {
  const Identity of_path = identity_of({"--mode=path"}), of_march = identity_of({"--mode=march"});
  EXPECT_NE(identity_of({"--mode=path", "--aov=light"}), of_path);  // unlike the other AOVs, these are in the film
  for (const Change& change : all_changes()) {
    if (change.row.heading.empty()) continue;
    SCOPED_TRACE(change.flag());
    const bool is_path = change.name == "guiding";  // the path tracer has no step
    EXPECT_EQ(identity_of({is_path ? "--mode=path" : "--mode=march", change.flag()}) != (is_path ? of_path : of_march),
              change.row.invalidates >= Invalidates::Samples);
    const RenderOptions options = render_options({change.flag()});
    EXPECT_EQ(display_flags(options).size(), change.row.invalidates == Invalidates::Display);
    EXPECT_EQ(typed_flags(options, {}).empty(), change.row.invalidates == Invalidates::Nothing);
  }
}

TEST_F(EverySetting, InvalidatesJustItsOwnLevelInTheViewer) {
  const Document plain = document_of({});
  for (const Change& change : all_changes()) {
    if (change.row.key.empty()) continue;
    SCOPED_TRACE(change.flag());
    const Document changed = changed_document(change);
    EXPECT_EQ(loading_key(changed) != loading_key(plain), change.row.invalidates == Invalidates::Load);
    EXPECT_EQ(edits_key(changed) != edits_key(plain), change.row.invalidates == Invalidates::Scene);
    EXPECT_EQ(sampling_key(changed) != sampling_key(plain), change.row.invalidates == Invalidates::Samples);
  }
}

TEST_F(EverySetting, IsInTheMetadataUnlessItsRowSaysOtherwise) {
  for (const Change& change : all_changes()) {
    const auto& [when, as, as_typed] = change.row.recording;
    if (!change.is_of_picture || !when.value_or(true)) continue;
    const Document document = changed_document(change);
    const NamedSettings values = values_in(document);
    const std::string value = change.name == "ocio"
                                  ? "studio.ocio"  // without its folder
                                  : std::ranges::find(values, change.name, &NamedSettings::value_type::first)->second;
    EXPECT_THAT(describe_render(document.settings, document.camera, {}),
                testing::Contains(testing::Pair(fmt::format("sundog:{}", as.empty() ? change.name : as), value)));
  }
}

TEST_F(EverySetting, OfTheDisplayTravelsInAFilm) {
  for (const Change& change : all_changes()) {
    if (!change.is_of_picture || change.row.invalidates != Invalidates::Display || change.name == "spp") continue;
    const RenderSettings settings = changed_document(change).settings;
    write_film(path("a.film"), {.finishing = {.settings = settings}, .frames = FrameProgress{}});
    EXPECT_EQ(values_in({.settings = read_film(path("a.film")).finishing.settings}), values_in({.settings = settings}));
  }
}

using SavedOptions = FileTest;

TEST_F(SavedOptions, YieldToFlagsButForTheRawLayout) {
  const std::string file = write("saved.json", R"({"version": 1, "objects": [{"file": "a.glb"}], "edits": {},
      "options": {"grid": "a", "flame_grid": "b", "variant": 2, "at": 1.5, "raw": {"offset": 8}}})");
  const LoadOptions flags{.grid = "c", .raw = {.type = "int16", .offset = 4}, .frame = 3};
  LoadOptions expected{
      .grid = "c", .flame_grid = "b", .raw = {.type = "int16", .offset = 8}, .frame = 3, .model = {.variant = "2"}};
  expected.volume_up = UpAxis::Y;
  EXPECT_EQ(values_in(read_saved_document(file, flags).value_or(Document{})), values_in({.load = expected}));
}

// Checkpoints of that release resume only while these hold. A new setting adds nothing to them at the value that
// they go on with.
TEST(ReleasedIdentity, IsThatOfTheFirstRelease) {
  Identity expected{{"--eye", "0,0,1"},    {"--filter", "gaussian"},   {"--fov", "40"},   {"--max-depth", "64"},
                    {"--mode", "path"},    {"--sampler", "sobol"},     {"--seed", "0"},   {"--size", "1280x720"},
                    {"--target", "0,0,0"}, {"--transparent", "false"}, {"--up", "0,1,0"}, {"the device", "the CPU"}};
  EXPECT_EQ(identity_of({"--guiding=off"}), expected);

  expected.erase("--fov");
  expected["--mode"] = "slice";
  expected.merge(Identity{{"--ortho", "2"},
                          {"--lens-radius", "0.1"},
                          {"--focus", "3.0"},
                          {"--focus-distance", "3"},
                          {"--clamp", "10"},
                          {"--noise", "0.1"},
                          {"--exposure", "1"},
                          {"--step", "0.5"},
                          {"--slice", "z=1.0"},
                          {"--slice-normal", "0,0,1"},
                          {"--slice-point", "0,0,1"},
                          {"--flat", "true"},
                          {"--ground", "true"},
                          {"--bricks", "steps"},
                          {"--grid", "smoke"},
                          {"--env", "1,1,1.0"},
                          {"--aov alpha", "given"}});
  EXPECT_EQ(identity_of({"--mode=slice",  "--ortho=2.0",       "--lens-radius=0.10", "--focus=3.0",
                         "--clamp=1e1",   "--noise=.1",        "--exposure=1.0",     "--slice=z=1.0",
                         "--flat",        "--ground",          "--bricks=steps",     "--grid=smoke",
                         "--env=1,1,1.0", "--aov=alpha,depth", "--aov-files",        "--color-bar",
                         "--time=3",      "--spp=9",           "--tone-map=aces",    "--bvh=fast",
                         "--threads=1",   "--device=cpu"}),
            expected);
}

}  // namespace
}  // namespace sundog
