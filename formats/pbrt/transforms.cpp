#include "formats/pbrt/transforms.h"

#include "core/error.h"

namespace sundog::pbrt {
namespace {

double finite_number(Tokens& tokens) {
  const double value = tokens.number();
  if (!is_finite(value)) fail("{}: a transform's numbers must be finite", tokens.place());
  return value;
}

Vec3d read_vector(Tokens& tokens) { return {finite_number(tokens), finite_number(tokens), finite_number(tokens)}; }

Transform read_matrix(Tokens& tokens) {
  const bool has_brackets = tokens.skip(Token::Kind::Open);
  Vec3d columns[4];
  double last_row[4];
  for (int i = 0; i < 4; ++i) {
    columns[i] = read_vector(tokens);
    last_row[i] = finite_number(tokens);
  }
  if (has_brackets && !tokens.skip(Token::Kind::Close))
    fail("{}: a matrix has 16 numbers and a closing bracket", tokens.place());
  const double w = last_row[3];
  if (!(std::abs(last_row[0]) + std::abs(last_row[1]) + std::abs(last_row[2]) < 1e-5 * std::abs(w))) {
    fail("{}: the matrix is projective; only affine transforms are supported", tokens.place());
  }
  return {columns[0] / w, columns[1] / w, columns[2] / w, columns[3] / w};
}

/// From the world to the camera's space.
Transform read_look_at(Tokens& tokens) {
  const Vec3d eye = read_vector(tokens), forward = normalize(read_vector(tokens) - eye);
  const Vec3d right = normalize(cross(read_vector(tokens), forward));
  if (!is_finite(right))
    fail("{}: LookAt needs a target away from the eye, and an up vector that is not along the view", tokens.place());
  return inverse({right, cross(forward, right), forward, eye});
}

Transform read_rotation(Tokens& tokens) {
  const double degrees = finite_number(tokens);
  const Vec3d axis = read_vector(tokens);
  if (degrees == 0) return {};
  if (!(length(axis) > 0)) fail("{}: the axis of a rotation must not be zero", tokens.place());
  return rotation(degrees, axis);
}

std::optional<Transform> read_factor(std::string_view directive, Tokens& tokens) {
  if (directive == "Identity") return Transform{};
  if (directive == "Translate") return translation(read_vector(tokens));
  if (directive == "Scale") return scaling(read_vector(tokens));
  if (directive == "Rotate") return read_rotation(tokens);
  if (directive == "LookAt") return read_look_at(tokens);
  if (directive == "Transform" || directive == "ConcatTransform") return read_matrix(tokens);
  return std::nullopt;
}

}  // namespace

bool read_transform(std::string_view directive, Tokens& tokens, AnimatedTransform& current) {
  if (directive == "ActiveTransform") {
    const std::string which(tokens.next().text);
    if (which != "All" && which != "StartTime" && which != "EndTime")
      fail("{}: ActiveTransform takes StartTime, EndTime or All", tokens.place());
    current.edits_start = which != "EndTime";
    current.edits_end = which != "StartTime";
    return true;
  }
  const std::optional<Transform> factor = read_factor(directive, tokens);
  if (!factor) return false;
  const bool replaces = directive == "Identity" || directive == "Transform";
  if (current.edits_start) current.start = replaces ? *factor : current.start * *factor;
  if (current.edits_end) current.end = replaces ? *factor : current.end * *factor;
  return true;
}

}  // namespace sundog::pbrt
