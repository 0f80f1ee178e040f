#include "session/output/video.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>

#include "core/text.h"
#include "formats/image/image_file.h"

namespace sundog {
namespace {

/// Without a shell. What it prints goes to `log`. Returns whether it succeeded.
bool run_ffmpeg(std::vector<std::string> words, const Path& log, const Path& video) {
  words.insert(words.begin(), {"ffmpeg", "-nostdin", "-loglevel", "error"});
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t id = 0;
  const int reason = posix_spawnp(&id, "ffmpeg", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (reason != 0)
    fail("{}: a video needs the program ffmpeg, which cannot be run: {}. Install it, or write numbered .png frames",
         video.string(), std::generic_category().message(reason));
  int status = -1;
  while (waitpid(id, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

std::vector<std::string> encoder_words(const Path& path, const Bitmap& first, Warnings& warnings) {
  const std::string extension = file_extension(path);
  if (extension == ".gif") return {"-vf", "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=sierra2_4a"};
  const bool is_mp4 = extension == ".mp4";
  std::string filters = "scale=out_color_matrix=bt709:flags=accurate_rnd+full_chroma_int";
  if (is_mp4 && first.has_alpha) {
    warnings.add(path.string(), "this format has no alpha, so the background is black; .webm and .gif have one");
    filters.insert(0, "premultiply=inplace=1,");
  }
  if (is_mp4 && (first.width % 2 != 0 || first.height % 2 != 0)) {
    warnings.add(path.string(), "H.264 needs even sides, so the frames are stretched by a pixel");
    filters += ":w=ceil(iw/2)*2:h=ceil(ih/2)*2";
  }
  std::vector<std::string> words{
      "-vf",         filters,       "-pix_fmt",         first.has_alpha && !is_mp4 ? "yuva420p" : "yuv420p",
      "-colorspace", "bt709",       "-color_primaries", "bt709",
      "-color_trc",  "iec61966-2-1"};
  if (is_mp4) words.insert(words.end(), {"-c:v", "libx264", "-crf", "16", "-movflags", "+faststart"});
  if (!is_mp4) words.insert(words.end(), {"-c:v", "libvpx-vp9", "-crf", "24", "-b:v", "0"});
  return words;
}

}  // namespace

bool is_video_name(const Path& path) {
  const std::string extension = lowercase(path.extension().string());
  return extension == ".mp4" || extension == ".webm" || extension == ".gif";
}

void require_video_writer(const Path& path) {
  require_writable(path);
  if (!run_ffmpeg({"-version"}, "/dev/null", path))
    fail("{}: a video needs the program ffmpeg, which does not work", path.string());
}

Path frame_folder_of(const Path& video) {
  return video.parent_path() / fmt::format(".{}.frames", video.filename().string());
}

void write_video(const Path& path, std::span<const Path> frames, double frames_per_second, Warnings& warnings) {
  // One stream of PNGs, since ffmpeg would read a % in a name as a pattern.
  const Path folder = absolute(frames.front().parent_path()), stream = folder / "stream", log = folder / "log";
  const Path encoded = folder / ("video" + file_extension(path));
  write_file_with(stream, [&](std::ostream& out) {
    for (const Path& frame : frames) out << read_file(frame);
  });
  std::vector<std::string> words = encoder_words(path, read_bitmap(frames.front()), warnings);
  if (file_extension(path) == ".gif" && frames_per_second > 50)
    warnings.add(path.string(), "a GIF of more than 50 frames a second is played too slowly");
  words.insert(words.begin(),
               {"-y", "-f", "png_pipe", "-framerate", fmt::format("{}", frames_per_second), "-i", stream});
  words.push_back(encoded);
  if (!run_ffmpeg(words, log, path))
    fail("{}: ffmpeg failed, and the frames are kept in {}: {}", path.string(), folder.string(),
         trimmed(read_file(log)).substr(0, 300));
  write_file_with(path, [&](std::ostream& out) { out << std::ifstream(encoded, std::ios::binary).rdbuf(); });
}

}  // namespace sundog
