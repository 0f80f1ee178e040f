#version 330 core
// The image lies in the top left corner of a texture that may be larger, and is already tone mapped.
uniform sampler2D image;
uniform vec2 image_size;
uniform bool is_stretched;
in vec2 position;
out vec4 color;

void main() {
  vec2 texel = clamp(position * image_size, vec2(0.5), image_size - 0.5);
  color = is_stretched ? texture(image, texel / vec2(textureSize(image, 0))) : texelFetch(image, ivec2(texel), 0);
}
