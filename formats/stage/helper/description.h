// What a job tells of a model at one moment. See formats/stage/model.h.
#pragma once

#include <nlohmann/json.hpp>

#include "core/transform.h"
#include "formats/reader/helper/job.h"

namespace sundog::stage {

struct Description {
  /// Returns its number.
  template <class T>
  size_t attach(std::span<const T> values) {
    arrays.emplace_back(bytes_of(values));
    return arrays.size() - 1;
  }

  template <class T>
  nlohmann::json attribute(std::span<const T> values, const char* interpolation = "vertex") {
    return {{"values", attach(values)}, {"width", sizeof(T) / sizeof(float)}, {"interpolation", interpolation}};
  }

  void send(Pipe& pipe) const {
    pipe.send(Remark::Done);
    pipe.send(json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    pipe.send(uint64_t{arrays.size()});
    for (const std::string& bytes : arrays) pipe.send(bytes);
  }

  nlohmann::json json;
  std::vector<std::string> arrays;
};

inline std::array<double, 16> numbers_of(const Transform& m) {
  return {m.x.x, m.x.y, m.x.z, 0, m.y.x,      m.y.y,      m.y.z,      0,
          m.z.x, m.z.y, m.z.z, 0, m.origin.x, m.origin.y, m.origin.z, 1};
}

}  // namespace sundog::stage
