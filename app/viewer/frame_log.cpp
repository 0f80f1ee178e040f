#include "app/viewer/frame_log.h"

#include <algorithm>

#include "formats/json_output.h"

namespace sundog {

void FrameLog::add(const FrameRecord& record) {
  constexpr size_t max_records = 1 << 16;
  if (records.size() == max_records) records.pop_front();
  records.push_back(record);
}

std::string FrameLog::json(const std::string& device, bool uses_interop, int width, int height) const {
  std::vector<FrameRecord> moving;
  std::ranges::copy_if(records, std::back_inserter(moving), &FrameRecord::is_moving);
  const auto percentile = [&moving](float FrameRecord::* figure, size_t percent) {
    std::ranges::sort(moving, {}, figure);
    return moving.empty() ? 0 : moving[(moving.size() - 1) * percent / 100].*figure;
  };
  return json_text({{"device", device},
                    {"interop", uses_interop},
                    {"width", width},
                    {"height", height},
                    {"first_frame_s", first_frame_seconds.value_or(0)},
                    {"moving_frames", moving.size()},
                    {"moving_frames_with_new_sample", std::ranges::count_if(moving, &FrameRecord::has_new_sample)},
                    {"moving_frames_denoised", std::ranges::count_if(moving, &FrameRecord::is_denoised)},
                    {"frame_ms_median", percentile(&FrameRecord::milliseconds, 50)},
                    {"frame_ms_p95", percentile(&FrameRecord::milliseconds, 95)},
                    {"present_ms_median", percentile(&FrameRecord::present_milliseconds, 50)},
                    {"present_ms_p95", percentile(&FrameRecord::present_milliseconds, 95)},
                    {"scale_median", percentile(&FrameRecord::scale, 50)},
                    {"scale_p5", percentile(&FrameRecord::scale, 5)},
                    {"scale_least", percentile(&FrameRecord::scale, 0)}});
}

}  // namespace sundog
