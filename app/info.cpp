// sundog info
#include "app/messages.h"
#include "core/text.h"
#include "formats/json_output.h"
#include "session/output/object_table.h"
#include "session/setup.h"
#include "shaders/tone_map.h"

namespace sundog {
namespace {

size_t count_lights(const Scene& scene) {
  size_t count = scene.point_lights.size() + scene.distant_lights.size() + (scene.environment ? 1 : 0);
  for (const Instance& instance : scene.instances) {
    for (const Shape& shape : scene.objects[instance.object].shapes) count += shape.appearance.emits() ? 1 : 0;
  }
  return count;
}

/// What the automatic settings came to, as a start for setting them by hand.
JsonOutput describe_volume(const Medium& medium) {
  const auto pair = [](ValueRange range) { return JsonOutput{json_number(range.low), json_number(range.high)}; };
  if (medium.labels) {
    JsonOutput labels = JsonOutput::array();
    for (const auto& [value, name, color] : *medium.labels) {
      const Vector3<uint8_t> code = to_bytes(color.value_or(Rgb{}));
      labels.push_back({{"value", std::llround(value)},
                        {"name", name},
                        {"color", fmt::format("#{:02x}{:02x}{:02x}", code.x, code.y, code.z)}});
    }
    const float top = medium.labels->empty() ? 0 : medium.labels->back().value;
    return {{"values", pair({0, top})},
            {"range", pair({0, top})},
            {"isovalue", 0.5},
            {"density_scale", 0},
            {"labels", labels}};
  }
  JsonOutput facts{{"values", pair(medium.grid->range())},
                   {"range", pair(medium.value_range())},
                   {"isovalue", json_number(medium.surface_level())},
                   {"density_scale", json_number(max_component(medium.properties.extinction))}};
  if (medium.gloss > 0) facts["gloss"] = json_number(medium.gloss);
  const Fire& fire = medium.fire;
  if (fire.flame.grid) facts["flame_range"] = pair(fire.flame.range);
  if (fire.temperature.grid) facts["temperature_range"] = pair(fire.temperature.range);
  if (fire.glow().grid) facts.update({{"kelvin", pair(fire.kelvin)}, {"fire_intensity", json_number(fire.intensity)}});
  for (const TransferPoint& point : medium.transfer.over(medium.value_range()).points) {
    const JsonOutput color{json_number(point.color.x), json_number(point.color.y), json_number(point.color.z)};
    facts["transfer"].push_back(
        {{"value", json_number(point.value)}, {"color", color}, {"opacity", json_number(point.opacity)}});
  }
  return facts;
}

/// In the file's own space.
JsonOutput describe_scan(const ScanFacts& scan) {
  const auto triple = [](auto v) { return JsonOutput{v.x + 0, v.y + 0, v.z + 0}; };
  const auto& [x, y, z, origin] = scan.index_to_world;
  const auto [patient, unit] = scan.space;
  std::string letters;
  for (const Vec3d axis : {x, y, z})
    letters += patient_letter(to_ras(patient.value_or(PatientSpace::Ras)).vector(axis));
  return {{"dimensions", triple(scan.size)},
          {"spacing", {length(x), length(y), length(z)}},
          {"units", unit ? JsonOutput(name_of(length_units, *unit)) : JsonOutput()},
          {"orientation", patient ? JsonOutput(letters) : JsonOutput()},
          {"space", patient ? JsonOutput(name_of(patient_spaces, *patient)) : JsonOutput()},
          {"origin", triple(origin)},
          {"directions", {triple(normalize(x)), triple(normalize(y)), triple(normalize(z))}},
          {"frames", scan.frames}};
}

JsonOutput describe_model(const ModelInfo& model) {
  JsonOutput animations = JsonOutput::array();
  for (size_t i = 0; i < model.animations.size(); ++i)
    animations.push_back(
        {{"name", model.animations[i]}, {"seconds", json_number(static_cast<float>(model.durations[i]))}});
  return {{"file", model.file},
          {"scenes", model.scenes},
          {"cameras", model.cameras},
          {"variants", model.variants},
          {"animations", animations}};
}

/// Each name once, however many objects have it.
JsonOutput describe_objects(const Scene& scene) {
  std::map<std::pair<std::string, std::string>, size_t> counts;
  const ObjectList objects = list_objects(scene, std::vector<uint32_t>(scene.media.size()));
  for (const ObjectRecord& object : *objects) ++counts[{object.tag->name, object.tag->class_label}];
  JsonOutput rows = JsonOutput::array();
  for (const auto& [key, count] : counts)
    rows.push_back({{"name", key.first}, {"label", label_json(key.second)}, {"count", count}});
  return rows;
}

JsonOutput describe(const Scene& scene, Warnings& warnings) {
  const uint64_t degenerate_triangles = check_geometry(scene, warnings);
  const SceneSummary summary = summarize(scene);
  const Boxd bounds = summary.bounds.empty() ? Boxd{{}, {}} : summary.bounds;
  const auto point = [](Vec3d p) { return JsonOutput{p.x, p.y, p.z}; };
  JsonOutput grids = JsonOutput::array();
  for (const GridInfo& grid : scene.grids) {
    grids.push_back({{"name", grid.name},
                     {"type", grid.value_type},
                     {"active_voxels", grid.active_voxels},
                     {"level_set", grid.is_level_set}});
    if (grid.scan) grids.back().update(describe_scan(*grid.scan));
  }
  JsonOutput volumes = JsonOutput::array();
  for (const Medium& medium : scene.media) {
    if (medium.grid) volumes.push_back(describe_volume(medium));
  }
  JsonOutput models = JsonOutput::array();
  for (const ModelInfo& model : scene.models) models.push_back(describe_model(model));
  return {{"triangles", summary.triangles},
          {"unique_triangles", summary.unique_triangles},
          {"degenerate_triangles", degenerate_triangles},
          {"spheres", summary.spheres},
          {"instances", scene.instances.size()},
          {"textures", scene.images.size()},
          {"lights", count_lights(scene)},
          {"media", scene.media.size()},
          {"has_camera", scene.camera && scene.camera->is_placed},
          {"bounds", {point(bounds.low), point(bounds.high)}},
          {"grids", grids},
          {"volumes", volumes},
          {"models", models},
          {"objects", describe_objects(scene)},
          {"warnings", warnings.list()}};
}

void print_table(const JsonOutput& facts) {
  for (const auto& [key, value] : facts.items()) {
    if (value.is_primitive()) fmt::print("{:<22}{}\n", key, value.dump());
  }
  const auto point = [](const JsonOutput& p) {
    return fmt::format("({:.7g}, {:.7g}, {:.7g})", p[0].get<double>(), p[1].get<double>(), p[2].get<double>());
  };
  fmt::print("{:<22}{} to {}\n", "bounds", point(facts["bounds"][0]), point(facts["bounds"][1]));
  for (const JsonOutput& grid : facts["grids"]) {
    fmt::print("{:<22}{}, {}{}, {} active voxels\n", "grid", quote(grid["name"].get<std::string>()),
               printable(grid["type"].get<std::string>()), grid["level_set"].get<bool>() ? " level set" : "",
               grid["active_voxels"].dump());
    for (const char* key : {"dimensions", "spacing", "units", "orientation", "frames"}) {
      if (!grid.value(key, JsonOutput()).is_null()) fmt::print("  {:<20}{}\n", key, grid[key].dump());
    }
  }
  for (const JsonOutput& volume : facts["volumes"]) {
    std::string line;
    for (const auto& [key, value] : volume.items()) {
      if (key != "transfer" && key != "labels")
        line += fmt::format("{}{} {}", line.empty() ? "" : ", ", key, value.dump());
    }
    fmt::print("{:<22}{}\n", "volume", line);
    for (const JsonOutput& label : volume.value("labels", JsonOutput::array()))
      fmt::print("{:<22}{} {}, {}\n", "  label", label["value"].dump(), quote(label["name"].get<std::string>()),
                 label["color"].get<std::string>());
  }
}

void print_choices(const ModelInfo& model, double frame_rate) {
  const auto print = [](std::string_view kind, const std::vector<std::string>& names) {
    for (size_t i = 0; i < names.size(); ++i) fmt::print("{:<22}{}\n", kind, choice_label(names, i));
  };
  fmt::print("{:<22}{}\n", "model", printable(model.file));
  print("  scene", model.scenes);
  print("  camera", model.cameras);
  print("  variant", model.variants);
  for (size_t i = 0; i < model.animations.size(); ++i) {
    fmt::print("{:<22}{}, {:.4g} s, frames {}-{}\n", "  animation", choice_label(model.animations, i),
               model.durations[i] - model.start, last_frame(model.start, frame_rate),
               last_frame(model.durations[i], frame_rate));
  }
}

}  // namespace

ExitStatus run_info(const InfoOptions& options) {
  Warnings warnings;
  const Scene scene = load_inputs(options.request, warnings);
  const JsonOutput facts = describe(scene, warnings);
  if (options.as_json) {
    fmt::print("{}", json_text(facts));
  } else {
    print_warnings(warnings);
    print_table(facts);
    for (const ModelInfo& model : scene.models) print_choices(model, options.request.load.model.frame_rate());
  }
  return ExitStatus::Done;
}

}  // namespace sundog
