#include "app/viewer/window/display.h"

#include "app/messages.h"
#include "app/viewer/window/gl.h"
#include "core/embedded.h"
#include "core/parallel.h"

SUNDOG_EMBED(display_vertex_shader, SUNDOG_SHADERS "/display.vert")
SUNDOG_EMBED(display_fragment_shader, SUNDOG_SHADERS "/display.frag")

namespace sundog {
namespace {

/// The texture grows in these steps, so that resizing the window seldom registers it anew.
constexpr int texture_step = 256;

GLuint link_display_program() {
  const GLuint program = glCreateProgram();
  for (const auto& [type, text] :
       {std::pair{GL_VERTEX_SHADER, display_vertex_shader()}, {GL_FRAGMENT_SHADER, display_fragment_shader()}}) {
    const GLuint shader = glCreateShader(type);
    const char* const start = text.data();
    const auto length = static_cast<GLint>(text.size());
    glShaderSource(shader, 1, &start, &length);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
  }
  glLinkProgram(program);
  GLint is_linked = 0;
  glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
  std::array<char, 1024> log{};
  glGetProgramInfoLog(program, log.size(), nullptr, log.data());
  if (is_linked == 0) fail("OpenGL refused the display's shaders: {}", log.data());
  return program;
}

}  // namespace

Display::Display(bool allows_interop) : allows_interop_(allows_interop), program_(link_display_program()) {
  glGenVertexArrays(1, &vertices_);
  glGenTextures(1, &texture_);
  glBindTexture(GL_TEXTURE_2D, texture_);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
}

Display::~Display() {
  gpu_.reset();
  glDeleteTextures(1, &texture_);
  glDeleteVertexArrays(1, &vertices_);
  glDeleteProgram(program_);
}

void Display::fall_back(const std::string& reason) {
  if (reason.empty() || !copy_reason_.empty()) return;
  copy_reason_ = reason;
  say("Frames reach the screen through host memory, because {}.", reason);
}

void Display::reserve(int width, int height) {
  glBindTexture(GL_TEXTURE_2D, texture_);
  if (width <= texture_width_ && height <= texture_height_) return;
  if (gpu_) gpu_->detach();
  const auto rounded = [](int side) { return (side + texture_step - 1) / texture_step * texture_step; };
  texture_width_ = max(rounded(width), texture_width_);
  texture_height_ = max(rounded(height), texture_height_);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, texture_width_, texture_height_, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  if (uses_interop()) fall_back(gpu_->attach(texture_));
}

void Display::take(const RenderedFrame& frame, const RenderSettings& settings, const Device& device) {
  if (frame.serial == 0 ||
      (frame.serial == serial_ && settings.exposure == shown_.exposure && settings.display_curve() == shown_.curve))
    return;
  if (device.is_gpu() && !gpu_) gpu_ = std::make_unique<GpuPresenter>(device.backend().gpu_index());
  fall_back(!device.is_gpu() ? "the CPU renders them" : allows_interop_ ? "" : "--no-interop says so");
  reserve(max(frame.image.width, settings.width), max(frame.image.height, settings.height));
  serial_ = frame.serial;
  shown_ = frame.shown;
  shown_.exposure = settings.exposure;
  shown_.curve = settings.display_curve();
  if (uses_interop()) {
    gpu_->write_to_texture(shown_);
    return;
  }
  pixels_.resize(frame.image.color.size);
  if (gpu_) {
    gpu_->write_to_host(shown_, pixels_);
  } else {
    parallel_for(pixels_.size(), [this](size_t i) { pixels_[i] = shown_.rgba(i); }, 4096);
  }
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, frame.image.width, frame.image.height, GL_RGBA, GL_UNSIGNED_BYTE,
                  pixels_.data());
}

std::vector<uint32_t> Display::read_back() const {
  std::vector<uint32_t> pixels(size_t{shown_.width} * shown_.height);
  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture_, 0);
  glReadPixels(0, 0, static_cast<int>(shown_.width), static_cast<int>(shown_.height), GL_RGBA, GL_UNSIGNED_BYTE,
               pixels.data());
  glDeleteFramebuffers(1, &framebuffer);
  return pixels;
}

void Display::draw(int x, int y, int width, int height) const {
  if (serial_ == 0) return;
  glViewport(x, y, width, height);
  glUseProgram(program_);
  glUniform2f(glGetUniformLocation(program_, "image_size"), static_cast<float>(shown_.width),
              static_cast<float>(shown_.height));
  glUniform1i(glGetUniformLocation(program_, "is_stretched"),
              static_cast<int>(shown_.width) != width || static_cast<int>(shown_.height) != height ? 1 : 0);
  glBindTexture(GL_TEXTURE_2D, texture_);
  glBindVertexArray(vertices_);
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

}  // namespace sundog
