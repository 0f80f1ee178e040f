// Measured optical constants, reduced to RGB, under the names that pbrt gives them.
#pragma once

#include "core/color.h"
#include "core/names.h"

namespace sundog {

struct Metal {
  Rgb eta, k;
};

constexpr Named<Metal> metals[] = {
    {"Ag", {{0.155f, 0.117f, 0.138f}, {4.828f, 3.122f, 2.147f}}},
    {"Al", {{1.657f, 0.880f, 0.521f}, {9.224f, 6.270f, 4.837f}}},
    {"Au", {{0.143f, 0.375f, 1.442f}, {3.983f, 2.386f, 1.603f}}},
    {"Cu", {{0.200f, 0.924f, 1.102f}, {3.913f, 2.453f, 2.142f}}},
    {"CuZn", {{0.444f, 0.527f, 1.094f}, {3.695f, 2.765f, 1.829f}}},
    {"MgO", {{1.735f, 1.742f, 1.753f}, {0, 0, 0}}},
    {"TiO2", {{2.58f, 2.66f, 2.85f}, {0, 0, 0}}},
};

/// Refractive indices at 587.6 nm.
constexpr Named<float> glasses[] = {{"BK7", 1.5168f}, {"BAF10", 1.6700f}, {"FK51A", 1.4866f}, {"LASF9", 1.8503f},
                                    {"F5", 1.6727f},  {"F10", 1.7283f},   {"F11", 1.7847f}};

}  // namespace sundog
