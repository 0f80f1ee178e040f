#include "tests/formats/meshes/mesh_files.h"

#include <zlib.h>

namespace sundog {

void write_gzip(const std::string& path, std::string_view bytes) {
  gzFile file = gzopen(path.c_str(), "wb");
  ASSERT_EQ(gzfwrite(bytes.data(), 1, bytes.size(), file), bytes.size());
  ASSERT_EQ(gzclose(file), Z_OK);
}

}  // namespace sundog
