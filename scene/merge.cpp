#include "scene/merge.h"

#include "scene/placement.h"

namespace sundog {
namespace {

void shift(uint32_t& index, uint32_t by) {
  if (index != no_index) index += by;
}

template <class T>
std::span<T> append_list(std::vector<T>& whole, const std::vector<T>& part) {
  whole.insert(whole.end(), part.begin(), part.end());
  return since(whole, whole.size() - part.size());
}

uint32_t count_of(const auto& list) { return static_cast<uint32_t>(list.size()); }

}  // namespace

Appearance Offsets::operator()(Appearance look) const {
  look.material += materials;
  for (uint32_t* texture : {&look.emission.radiance.texture, &look.alpha.texture, &look.clarity.texture})
    shift(*texture, textures);
  for (uint32_t* medium : {&look.media.inside, &look.media.outside, &look.fill}) shift(*medium, media);
  shift(look.emission.spectrum, spectra);
  return look;
}

Offsets append_resources(Scene& whole, const Scene& part) {
  const Offsets offsets{count_of(whole.materials), count_of(whole.textures), count_of(whole.media),
                        count_of(whole.spectra)};
  if (whole.sampled_frames.empty() || part.sampled_frames.size() == 1) whole.sampled_frames = part.sampled_frames;
  append_list(whole.spectra, part.spectra);
  for (Texture& texture : append_list(whole.textures, part.textures)) texture.image += count_of(whole.images);
  append_list(whole.images, part.images);
  for (Material& material : append_list(whole.materials, part.materials)) {
    for (uint32_t* texture : textures_of(material)) shift(*texture, offsets.textures);
    for (uint32_t* spectrum : {&material.color_spectrum, &material.eta_spectrum, &material.second_spectrum})
      shift(*spectrum, offsets.spectra);
    if (material.kind != MaterialKind::Mix) continue;
    material.mix.first += offsets.materials;
    material.mix.second += offsets.materials;
  }
  for (Medium& medium : append_list(whole.media, part.media)) {
    if (medium.surface.appearance) medium.surface.appearance = offsets(*medium.surface.appearance);
    MediumProperties& own = medium.properties;
    for (uint32_t* spectrum : {&own.scattering_spectrum, &own.absorption_spectrum, &own.emission_spectrum})
      shift(*spectrum, offsets.spectra);
  }
  for (PointLight& light : append_list(whole.point_lights, part.point_lights)) shift(light.spectrum, offsets.spectra);
  for (DistantLight& light : append_list(whole.distant_lights, part.distant_lights))
    shift(light.spectrum, offsets.spectra);
  return offsets;
}

void append_objects(Scene& whole, const Scene& part, const Offsets& offsets) {
  const uint32_t first = count_of(whole.objects);
  for (Object& object : append_list(whole.objects, part.objects)) {
    for (Shape& shape : object.shapes) shape.appearance = offsets(shape.appearance);
  }
  for (Instance& instance : append_list(whole.instances, part.instances)) instance.object += first;
  for (ModelInfo& model : append_list(whole.models, part.models)) model.first_object += first;
}

}  // namespace sundog
