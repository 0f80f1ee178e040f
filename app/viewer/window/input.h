// Passes a window's events, dropped files and clipboard to the interface.
#pragma once

#include "app/viewer/interface/interface.h"
#include "app/viewer/window/gl.h"

namespace sundog {

/// The interface must outlive the window's last poll.
void connect_input(GLFWwindow* window, Interface& interface);

}  // namespace sundog
