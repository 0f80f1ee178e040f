// The pbrt-v4 state machine: directives, scopes and names.
#include <algorithm>
#include <deque>

#include "core/text.h"
#include "formats/limits.h"
#include "formats/pbrt/entities.h"
#include "formats/pbrt/transforms.h"
#include "formats/registry.h"

namespace sundog::pbrt {
namespace {

/// Indices for names, which a file may use before it defines them.
class Names {
 public:
  explicit Names(std::string kind) : kind_(std::move(kind)) {}

  template <class T>
  uint32_t index(const std::string& name, const std::string& place, std::vector<T>& list) {
    const auto [found, is_new] = entries_.try_emplace(name);
    if (is_new) found->second = {append(list, {}), place};
    return found->second.index;
  }

  template <class T>
  uint32_t define(const std::string& name, const std::string& place, std::vector<T>& list) {
    if (const auto found = entries_.find(name); found != entries_.end() && found->second.is_defined)
      entries_.erase(found);
    const uint32_t defined = index(name, place, list);
    entries_[name].is_defined = true;
    return defined;
  }

  void require_definitions() const {
    for (const auto& [name, entry] : entries_) {
      if (!entry.is_defined) fail("{}: the {} {} is not defined", entry.first_use, kind_, quote(name));
    }
  }

 private:
  struct Entry {
    uint32_t index = 0;
    std::string first_use;
    bool is_defined = false;
  };

  std::string kind_;
  std::map<std::string, Entry> entries_;
};

struct State {
  AnimatedTransform transform;
  bool is_reversed = false;
  ColorSpace color_space = ColorSpace::Rec709;
  uint32_t material = 0;
  std::string material_name;
  MediumPair media;
  AreaLight area_light;
};

struct Scope {
  std::string kind, place;
  State saved;
};

/// pbrt gives a direction of view but no target. One among the shapes keeps them in view when the eye is moved.
Camera aimed_into_scene(Camera camera, const Boxd& bounds) {
  const Vec3d forward = normalize(camera.target - camera.eye);
  const double distance = max(dot(bounds.center() - camera.eye, forward), length(bounds.size()) / 8);
  if (!bounds.empty() && distance > 0) camera.target = camera.eye + forward * distance;
  return camera;
}

class Importer {
 public:
  Importer(const Path& path, ImportContext& context)
      : path_(path),
        context_(context),
        scene_(context.scene),
        textures_(context),
        spectra_(scene_),
        first_object_(scene_.objects.size()) {
    state_.material = append(scene_.materials, diffuse_material(constant(gray(0.5f))));
    object_ = world_ = append(scene_.objects, {});
  }

  void run() {
    read_file(path_);
    if (!scopes_.empty())
      fail("{}: {}Begin has no {}End; is the file cut short?", scopes_.back().place, scopes_.back().kind,
           scopes_.back().kind);
    const bool is_fragment = !scene_.objects[world_].shapes.empty() || has_content_;
    if (!in_world_ && !is_fragment) fail("{}: there is no WorldBegin; is the file cut short?", path_.string());
    textures_.define_waiting();
    for (auto& [object, index, parameters] : waiting_alphas_)
      scene_.objects[object].shapes[index].appearance.alpha = textures_.scalar(parameters, "alpha", 1);
    finish_materials();
    for (const Names* names : {&materials_, &media_, &objects_}) names->require_definitions();
    context_.finish();
    textures_.finish();
    finish_emitters();
    scene_.instances.push_back({.object = world_});
    if (camera_) scene_.camera = aimed_into_scene(moving_camera(*camera_), summarize(scene_).bounds);
    if (environment_) scene_.environment = environment_;
    settings_.sensitivity *= static_cast<float>(shutter_.close - shutter_.open);
    if (has_options_) scene_.settings = settings_;
  }

 private:
  struct PendingMaterial {
    uint32_t index;
    std::string type;
    Parameters parameters;
  };

  struct PoweredShape {
    uint32_t object, shape;
    double power;
    PbrtShapes parts;
  };
  /// A shape that names a texture which is still to come.
  struct WaitingAlpha {
    uint32_t object, shape;
    Parameters parameters;
  };

  void read_file(const Path& path) {
    Tokens tokens(path);
    while (tokens.peek().kind != Token::Kind::End) {
      const Token directive = tokens.next();
      place_ = tokens.place();
      if (directive.kind != Token::Kind::Word) fail("{}: expected a directive, not {}", place_, quote(directive.text));
      if (!read_transform(directive.text, tokens, state_.transform) && !read_structure(directive.text, tokens) &&
          !read_state(directive.text, tokens) && !read_entity(directive.text, tokens)) {
        fail("{}: unknown directive {}", place_, quote(directive.text));
      }
    }
  }

  Parameters parameters_from(Tokens& tokens) const {
    return {tokens, place_, path_.parent_path(), state_.color_space, context_.warnings};
  }

  bool read_structure(std::string_view directive, Tokens& tokens) {
    if (directive == "Include" || directive == "Import") {
      const Path path = resolve_path(path_.parent_path(), tokens.string());
      const State before = state_;
      context_.while_open(path, place_, [&] { read_file(path); });
      if (directive == "Import") state_ = before;
    } else if (directive == "WorldBegin") {
      if (in_world_) fail("{}: a second WorldBegin", place_);
      in_world_ = true;
      state_.transform = coordinate_systems_["world"] = {};
    } else if (directive == "AttributeBegin" || directive == "TransformBegin" || directive == "ObjectBegin") {
      begin_scope(std::string(directive.substr(0, directive.size() - 5)), tokens);
    } else if (directive == "AttributeEnd" || directive == "TransformEnd" || directive == "ObjectEnd") {
      end_scope(directive.substr(0, directive.size() - 3));
    } else if (directive == "ObjectInstance") {
      if (object_ != world_) fail("{}: ObjectInstance is not allowed inside an object", place_);
      const std::string name = tokens.string();
      const uint32_t object = objects_.index(name, place_, scene_.objects);
      if (is_invertible(state_.transform.start)) {
        add_instance(object, tag_named(name));
      } else {
        context_.warnings.add(place_, "skipped an instance whose transform is singular");
      }
      has_content_ = true;
    } else {
      return directive == "WorldEnd";
    }
    return true;
  }

  void begin_scope(const std::string& kind, Tokens& tokens) {
    if (scopes_.size() >= max_scope_depth) fail("{}: blocks are nested more than {} deep", place_, max_scope_depth);
    scopes_.push_back({kind, place_, state_});
    if (kind != "Object") return;
    if (object_ != world_) fail("{}: ObjectBegin is not allowed inside an object", place_);
    object_ = objects_.define(tokens.string(), place_, scene_.objects);
  }

  void end_scope(std::string_view kind) {
    // To pbrt-v4, TransformBegin and TransformEnd are other names for AttributeBegin and AttributeEnd.
    if (scopes_.empty() || (scopes_.back().kind == "Object") != (kind == "Object"))
      fail("{}: {}End has no matching {}Begin", place_, kind, kind);
    state_ = scopes_.back().saved;
    if (kind == "Object") object_ = world_;
    scopes_.pop_back();
  }

  uint32_t medium_named(const std::string& name) {
    return name.empty() ? no_index : media_.index(name, place_, scene_.media);
  }

  bool read_state(std::string_view directive, Tokens& tokens) {
    if (directive == "NamedMaterial") {
      state_.material_name = tokens.string();
      state_.material = materials_.index(state_.material_name, place_, scene_.materials);
    } else if (directive == "MediumInterface") {
      state_.media.inside = medium_named(tokens.string());
      state_.media.outside =
          tokens.peek().kind == Token::Kind::String ? medium_named(tokens.string()) : state_.media.inside;
    } else if (directive == "ReverseOrientation") {
      state_.is_reversed = !state_.is_reversed;
    } else if (directive == "CoordinateSystem") {
      coordinate_systems_[tokens.string()] = state_.transform;
    } else if (directive == "CoordSysTransform") {
      const std::string name = tokens.string();
      if (coordinate_systems_.contains(name)) {
        state_.transform.set(coordinate_systems_[name]);
      } else {
        context_.warnings.add(place_, "ignored the coordinate system {}, which is not defined", quote(name));
      }
    } else if (directive == "ColorSpace") {
      constexpr Named<ColorSpace> spaces[] = {{"srgb", ColorSpace::Rec709},
                                              {"dci-p3", ColorSpace::DciP3},
                                              {"rec2020", ColorSpace::Rec2020},
                                              {"aces2065-1", ColorSpace::Aces2065}};
      const auto space = find_named(spaces, lowercase(tokens.string()));
      if (!space) fail("{}: the colour space must be one of {}", place_, list_names(spaces));
      state_.color_space = *space;
    } else if (directive == "TransformTimes") {
      motion_times_ = {tokens.number(), tokens.number()};
      if (!(motion_times_.close > motion_times_.open && is_finite(motion_times_.close - motion_times_.open)))
        fail("{}: TransformTimes needs two finite times, the earlier first", place_);
    } else if (directive == "Option") {
      Parameters parameters = parameters_from(tokens);
      parameters.ignore({"rendercoordsys", "wavefront", "disabletexturefiltering", "disablewavelengthjitter"});
      parameters.warn_of_unused();
    } else {
      return false;
    }
    return true;
  }

  /// Directives that are a type or a name, followed by parameters.
  bool read_entity(std::string_view directive, Tokens& tokens) {
    constexpr std::string_view options[] = {"Film", "Sampler", "PixelFilter", "Integrator", "Accelerator"};
    constexpr std::string_view others[] = {"Shape",           "Material",    "MakeNamedMaterial",
                                           "Texture",         "LightSource", "AreaLightSource",
                                           "MakeNamedMedium", "Camera",      "Attribute"};
    const bool is_option = std::ranges::count(options, directive) > 0;
    if (!is_option && std::ranges::count(others, directive) == 0) return false;
    const std::string name = tokens.string();
    const bool is_float = directive == "Texture" && tokens.string() == "float";
    const std::string texture_type = directive == "Texture" ? tokens.string() : "";
    Parameters parameters = parameters_from(tokens);
    has_options_ = has_options_ || is_option || directive == "Camera";

    if (directive == "Material" || directive == "MakeNamedMaterial") {
      add_material(directive == "Material", name, std::move(parameters));
      return true;
    }
    if (directive == "Texture") {
      textures_.define(name, is_float, texture_type, std::move(parameters));
      return true;
    }
    if (state_.transform.moves() && (directive == "LightSource" || directive == "MakeNamedMedium"))
      parameters.warn("a light or a medium stays at the start of its motion");
    if (is_option) {
      apply_option(directive, name, parameters, settings_);
    } else if (directive == "Shape") {
      add_shape(name, parameters);
    } else if (directive == "LightSource") {
      add_light(name, parameters, state_.transform.start, environment_, spectra_, context_);
      has_content_ = true;
    } else if (directive == "AreaLightSource") {
      state_.area_light = make_area_light(name, parameters, textures_, spectra_);
    } else if (directive == "MakeNamedMedium") {
      const uint32_t index = media_.define(name, place_, scene_.media);
      scene_.media[index] = make_medium(parameters, state_.transform.start, spectra_, context_);
    } else if (directive == "Camera") {
      add_camera(name, parameters);
    } else {
      parameters.substitute("the directive Attribute", "its defaults are ignored");
    }
    parameters.warn_of_unused();
    return true;
  }

  void add_camera(const std::string& type, Parameters& parameters) {
    const AnimatedTransform& given = state_.transform;
    if (!is_invertible(given.start)) fail("{}: the camera's transform is singular", place_);
    camera_to_world_ =
        coordinate_systems_["camera"] = {inverse(given.start), inverse(given.moves() ? given.end : given.start)};
    Camera camera = make_camera(type, parameters, camera_to_world_.start);
    camera.medium = state_.media.outside;
    camera.medium_anchor = camera.eye;
    camera_ = camera;
    shutter_ = read_shutter(parameters);
  }

  /// A frame is the time for which the shutter is open, and starts with it.
  std::shared_ptr<const Track> track_between(const Transform& start, const Transform& end) {
    const auto frames = [this](double time) { return (time - shutter_.open) / (shutter_.close - shutter_.open); };
    Track track{start, {{frames(motion_times_.open), start}, {frames(motion_times_.close), end}}};
    track.rest = track.moved(start, 0);
    settings_.shutter = {0, 1};
    return std::make_shared<Track>(std::move(track));
  }

  void add_instance(uint32_t object, std::shared_ptr<const Tag> tag) {
    const AnimatedTransform& given = state_.transform;
    const std::shared_ptr<const Track> motion = given.moves() ? track_between(given.start, given.end) : nullptr;
    scene_.instances.push_back(
        {.object = object, .to_world = motion ? motion->rest : given.start, .tag = std::move(tag), .motion = motion});
  }

  /// The times of the motion may come after the camera.
  Camera moving_camera(Camera camera) {
    if (!camera_to_world_.moves()) return camera;
    const auto placed = [&camera](const Transform& to_world) {
      Camera own = camera;
      own.eye = to_world.origin;
      own.target = own.eye + to_world.z;
      own.up = to_world.y;
      return own;
    };
    const auto motion = track_between(camera_pose(camera), camera_pose(placed(camera_to_world_.end)));
    if (!(motion->rest == camera_pose(camera)))
      camera = placed({motion->rest.x, motion->rest.y, -motion->rest.z, motion->rest.origin});
    camera.motion = motion;
    return camera;
  }

  /// Materials are made at the end, because they may use textures that come later.
  void add_material(bool is_anonymous, const std::string& name, Parameters parameters) {
    if (!is_anonymous && !parameters.has("type")) parameters.reject("type", "is missing");
    const uint32_t index =
        is_anonymous ? append(scene_.materials, {}) : materials_.define(name, place_, scene_.materials);
    std::string type = is_anonymous ? name : parameters.string("type");
    if (is_anonymous) {
      state_.material = index;
      state_.material_name.clear();
    }
    pending_materials_.push_back({index, std::move(type), std::move(parameters)});
  }

  void add_shape(const std::string& type, Parameters& parameters) {
    const bool moves = state_.transform.moves() && object_ == world_;
    if (state_.transform.moves() && !moves)
      parameters.warn("a shape within an object cannot move by itself, so it stays at its start");
    const bool is_part = moves || (object_ == world_ && context_.numbers_parts());
    const uint32_t object = is_part ? append(scene_.objects, {}) : object_;
    const auto index = static_cast<uint32_t>(scene_.objects[object].shapes.size());
    const double power = state_.area_light.power;
    if (power > 0) powered_shapes_.push_back({object, index, power});
    std::optional<Shape> shape =
        make_shape(type, parameters, subdivided_, power > 0 ? &powered_shapes_.back().parts : nullptr, context_);
    if (!shape && power > 0) powered_shapes_.pop_back();
    if (!shape) return;
    const bool waits = textures_.names_unknown_texture(parameters, "alpha");
    if (waits) waiting_alphas_.push_back({object, index, parameters});
    shape->to_object = moves ? Transform{} : state_.transform.start;
    shape->appearance = {state_.material, state_.area_light.emission,
                         waits ? constant(1.0f) : textures_.scalar(parameters, "alpha", 1), state_.media};
    shape->is_flipped = state_.is_reversed;
    shape->source = place_;
    shape->name = state_.material_name;
    scene_.objects[object].shapes.push_back(*std::move(shape));
    if (!is_part) return;
    const std::string name = parameters.has("name") ? parameters.string("name")
                             : parameters.has("filename")
                                 ? Path(parameters.string("filename")).stem().string()
                                 : fmt::format("{} {}", type, Path(place_).filename().string());
    if (moves) {
      add_instance(object, tag_named(name));
    } else {
      scene_.instances.push_back({.object = object, .tag = tag_named(name)});
    }
    has_content_ = true;
  }

  void finish_materials() {
    for (auto& [index, type, parameters] : pending_materials_) {
      if (type == "mix") continue;
      scene_.materials[index] = make_material(type, parameters, textures_, spectra_, context_.options.is_spectral);
      parameters.warn_of_unused();
    }
    std::map<uint32_t, PendingMix> mixes;
    for (auto& [index, type, parameters] : pending_materials_) {
      if (type != "mix") continue;
      const std::vector<std::string> names = parameters.strings("materials");
      if (names.size() != 2) parameters.reject("materials", "must name two materials");
      mixes[index] = {materials_.index(names[0], parameters.place(), scene_.materials),
                      materials_.index(names[1], parameters.place(), scene_.materials),
                      textures_.scalar(parameters, "amount", 0.5f), parameters.place()};
      parameters.warn_of_unused();
    }
    add_mixes(mixes, std::span(scene_.objects).subspan(first_object_), context_);
  }

  /// Needs the meshes and materials, which are ready only at the end.
  void finish_emitters() {
    for (const auto& [object, index, power, parts] : powered_shapes_) {
      std::vector<Shape>& shapes = scene_.objects[object].shapes;
      const std::vector<Shape> pieces = with_power(shapes[index], power, parts, scene_);
      shapes[index] = pieces.front();
      shapes.insert(shapes.end(), pieces.begin() + 1, pieces.end());
    }
    for (Object& object : std::span(scene_.objects).subspan(first_object_)) {
      for (Shape& shape : object.shapes) {
        if (!shape.appearance.emits() || scene_.materials[shape.appearance.material].kind != MaterialKind::Boundary)
          continue;
        context_.warnings.add(shape.source,
                              "an area light on an interface material is not supported; it does not shine");
        shape.appearance.emission = {};
      }
    }
  }

  Path path_;
  ImportContext& context_;
  Scene& scene_;
  TextureTable textures_;
  SpectrumTable spectra_;
  size_t first_object_;
  Names materials_{"material"}, media_{"medium"}, objects_{"object"};
  State state_;
  std::vector<Scope> scopes_;
  std::map<std::string, AnimatedTransform> coordinate_systems_;
  std::vector<PendingMaterial> pending_materials_;
  std::deque<PoweredShape> powered_shapes_;  ///< Their parts are filled in later, so they must not move.
  std::vector<WaitingAlpha> waiting_alphas_;
  std::optional<Camera> camera_;
  std::optional<Environment> environment_;
  RenderSettings settings_ = default_settings();
  std::string place_;  ///< Of the current directive.
  Shutter shutter_{0, 1}, motion_times_{0, 1};
  AnimatedTransform camera_to_world_;
  uint64_t subdivided_ = 0;
  uint32_t world_ = 0, object_ = 0;
  bool in_world_ = false, has_options_ = false, has_content_ = false;
};

}  // namespace
}  // namespace sundog::pbrt

namespace sundog {

namespace {

void import_pbrt(const Path& path, ImportContext& context) { pbrt::Importer(path, context).run(); }

}  // namespace

Format pbrt_format() {
  return {.kind = FormatKind::Scene,
          .extensions = {{".pbrt"}},
          .import = import_pbrt,
          .hints = {.is_up_from_camera = true},
          .marks = {"WorldBegin"}};
}

}  // namespace sundog
