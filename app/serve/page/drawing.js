// Draws the picture, and Dear ImGui's triangles over it, with WebGL 2.
/* exported Drawing */

const VERTEX_BYTES = 20;
const COMMAND_BYTES = 32;

const VERTEX_SHADER = `#version 300 es
uniform vec2 size;
layout(location = 0) in vec4 placeAndUv;
layout(location = 1) in vec4 tint;
out vec2 uv;
out vec4 color;
void main() {
  uv = placeAndUv.zw;
  color = tint;
  gl_Position = vec4((placeAndUv.xy / size * 2.0 - 1.0) * vec2(1, -1), 0, 1);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform sampler2D image;
in vec2 uv;
in vec4 color;
out vec4 result;
void main() { result = color * texture(image, uv); }`;

function decodeImage(bytes) {
  return createImageBitmap(new Blob([bytes]), { premultiplyAlpha: "none", colorSpaceConversion: "none" });
}

async function inflate(bytes) {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

class Drawing {
  constructor(canvas) {
    const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
    if (!gl) throw new Error("This browser has no WebGL 2, which the viewer needs.");
    const program = gl.createProgram();
    for (const [type, text] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, text);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.enableVertexAttribArray(0);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.clearColor(0.06, 0.063, 0.07, 1);
    this.gl = gl;
    this.sizeUniform = gl.getUniformLocation(program, "size");
    // The exact picture arrives in strips, and is clear where the lossy one under it still has to show.
    for (const layer of ["atlas", "planes", "lossy", "exact"]) this[layer] = { texture: gl.createTexture() };
    this.lists = [];
  }

  // Decodes all that a packet holds at once, and returns the function that puts it in place.
  async decode({ atlas, planes, lists, picture, exact }, slice) {
    const strips = (image) => Promise.all((image ? image.strips : []).map(
      async ([top, bytes]) => [top, await decodeImage(slice(bytes))]));
    const [font, slices, changes, lossyStrips, exactStrips] = await Promise.all([
      atlas && decodeImage(slice(atlas)), planes && decodeImage(slice(planes)), lists && inflate(slice(lists.changes)),
      strips(picture), strips(exact)]);
    return () => {
      if (font) this.fill(this.atlas, font, true, [[0, font]]);
      if (slices) this.fill(this.planes, slices, false, [[0, slices]]);
      if (lists) this.patchLists(lists.lengths, changes);
      if (picture) {
        this.fill(this.lossy, picture, false, lossyStrips);
        this.exact.isShown = false;
      }
      if (exact) this.fill(this.exact, exact, exact.is_first, exactStrips);
    };
  }

  fill(layer, { width, height }, clears, strips) {
    const gl = this.gl;
    gl.bindTexture(gl.TEXTURE_2D, layer.texture);
    if (clears || layer.width !== width || layer.height !== height) {
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, width, height, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
    }
    Object.assign(layer, { width, height, isShown: true });
    for (const [top, bitmap] of strips) {
      gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, top, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
      bitmap.close();
    }
  }

  // Each list comes XORed with the one that had its place.
  patchLists(lengths, changes) {
    let start = 0;
    this.lists = lengths.map((length, index) => {
      const words = new Uint32Array(changes.slice(start, start += length));
      const before = this.lists[index] || [];
      for (let i = Math.min(words.length, before.length); i-- > 0;) words[i] ^= before[i];
      return words;
    });
  }

  draw({ size: [width, height], density, area }) {
    const gl = this.gl;
    if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.disable(gl.SCISSOR_TEST);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.uniform2f(this.sizeUniform, width, height);
    this.drawPicture(area);
    if (!this.atlas.isShown) return;
    gl.uniform2f(this.sizeUniform, width / density, height / density);
    gl.enable(gl.SCISSOR_TEST);
    gl.enableVertexAttribArray(1);
    for (const list of this.lists) this.drawList(list, height, density);
  }

  drawPicture([x, y, width, height]) {
    const gl = this.gl;
    const corners = [[0, 0], [1, 0], [0, 1], [1, 1]].flatMap(([u, v]) => [x + u * width, y + v * height, u, v]);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(corners), gl.STREAM_DRAW);
    gl.vertexAttribPointer(0, 4, gl.FLOAT, false, 0, 0);
    gl.disableVertexAttribArray(1);
    gl.vertexAttrib4f(1, 1, 1, 1, 1);
    for (const layer of [this.lossy, this.exact].filter(({ isShown }) => isShown)) {
      const fits = layer.width === width && layer.height === height;
      gl.bindTexture(gl.TEXTURE_2D, layer.texture);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, fits ? gl.NEAREST : gl.LINEAR);
      gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
    }
  }

  // interface_stream.h describes a list.
  drawList(words, height, density) {
    const gl = this.gl;
    const [vertices, indices, commands] = words;
    const vertexBytes = vertices * VERTEX_BYTES;
    gl.bufferData(gl.ARRAY_BUFFER, new Uint8Array(words.buffer, 12, vertexBytes), gl.STREAM_DRAW);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint16Array(words.buffer, 12 + vertexBytes, indices), gl.STREAM_DRAW);
    for (let at = words.byteLength - commands * COMMAND_BYTES; at < words.byteLength; at += COMMAND_BYTES) {
      const clip = new Float32Array(words.buffer, at, 4);
      const [left, top, right, bottom] = clip.map((edge) => Math.round(edge * density));
      const [firstVertex, firstIndex, count, isPlanes] = new Uint32Array(words.buffer, at + 16, 4);
      if (count === 0 || right <= left || bottom <= top) continue;
      gl.bindTexture(gl.TEXTURE_2D, (isPlanes ? this.planes : this.atlas).texture);
      gl.scissor(left, height - bottom, right - left, bottom - top);
      gl.vertexAttribPointer(0, 4, gl.FLOAT, false, VERTEX_BYTES, firstVertex * VERTEX_BYTES);
      gl.vertexAttribPointer(1, 4, gl.UNSIGNED_BYTE, true, VERTEX_BYTES, firstVertex * VERTEX_BYTES + 16);
      gl.drawElements(gl.TRIANGLES, count, gl.UNSIGNED_SHORT, 2 * firstIndex);
    }
  }
}
