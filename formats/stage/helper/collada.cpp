#include "formats/stage/helper/collada.h"

#include <pugixml.hpp>
#include <sstream>

#include "core/transform.h"

namespace sundog::stage {
namespace {

/// It may state either side, or both, or one and their ratio.
nlohmann::json collada_lens(pugi::xml_node lens, double metres) {
  const bool is_flat = std::string_view(lens.name()) == "orthographic";
  const auto half_side = [&](const char* size, const char* angle) {
    return is_flat ? lens.child(size).text().as_double() * metres
                   : std::tan(radians(lens.child(angle).text().as_double()) / 2);
  };
  const double width = half_side("xmag", "xfov"), stated = half_side("ymag", "yfov"),
               aspect = width > 0 && stated > 0 ? width / stated : lens.child("aspect_ratio").text().as_double(),
               height = stated > 0 ? stated : width / (aspect > 0 ? aspect : 1);
  if (!(height > 0)) return {{"perspective", {{"yfov", radians(40.0)}}}};
  if (is_flat) return {{"orthographic", {{"xmag", height * aspect}, {"ymag", height}}}};
  return {{"perspective", {{"yfov", 2 * std::atan(height)}, {"aspectRatio", aspect}}}};
}

}  // namespace

Collada::Collada(const Path& path, Parent& parent) {
  pugi::xml_document document;
  if (const auto result = document.load_file(path.c_str(), pugi::parse_default | pugi::parse_trim_pcdata); !result)
    fail("{}: not COLLADA, or damaged or cut short at byte {}: {}", path.string(), result.offset, result.description());
  const pugi::xml_node root = document.document_element();
  std::map<std::string, pugi::xml_node> by_address;
  for (const pugi::xpath_node camera : root.select_nodes("library_cameras/camera"))
    by_address[std::string("#") + camera.node().attribute("id").value()] =
        camera.node().first_element_by_path("optics/technique_common").first_child();
  for (const pugi::xpath_node use : root.select_nodes("//node/instance_camera")) {
    pugi::xml_node node = use.parent();
    if (!node.attribute("id")) {
      const std::string name = node.attribute("name").as_string("camera");
      node.append_attribute("id") = fmt::format("{} {}", name, lenses.size()).c_str();
    }
    lenses[node.attribute("id").value()] =
        collada_lens(by_address[use.node().attribute("url").value()],
                     root.first_element_by_path("asset/unit").attribute("meter").as_double(1));
  }
  if (root.select_node("library_animations//Name_array[contains(., 'STEP') or contains(., 'BEZIER')]"))
    parent.warn("its stepped or curved keys are joined by straight lines; bake the animation when you export it");
  std::ostringstream stream;
  document.save(stream, "", pugi::format_raw);
  text = std::move(stream).str();
}

}  // namespace sundog::stage
