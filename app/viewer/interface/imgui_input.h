// Dear ImGui takes its input in one way up to version 1.86, and in another from 1.87.
#pragma once

#include "app/viewer/interface/input_event.h"

namespace sundog::ui {

void start_input();
void move_mouse(float x, float y);
void set_button(int button, bool is_down);
void turn_wheel(float steps);
void set_key(int key, bool is_down);

bool is_pressed(int key, bool repeats = false);
bool is_down(int key);

}  // namespace sundog::ui
