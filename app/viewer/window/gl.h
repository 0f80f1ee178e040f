// OpenGL 3.3 and GLFW. On Linux the core functions can be linked directly.
#pragma once

#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLEXT
#include <GLFW/glfw3.h>
