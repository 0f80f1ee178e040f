// The process that renders a batch. It loads some models, renders one and writes others, all at once.
#pragma once

#include "app/jobs/model_list.h"
#include "app/jobs/worker_process.h"

namespace sundog {

/// What the worker tells its supervisor. The supervisor only ever sends {"model": number}.
enum class WorkerEvent : uint8_t {
  Ready,    ///< With "device", "is_gpu" and "text".
  Loading,  ///< This one and all up to Failed have a "model".
  Loaded,   ///< With "warnings", as Done and Failed are.
  Rendering,
  Rendered,
  Done,    ///< Its partial folder is complete. With "figures", and with "text" if it could not be denoised.
  Failed,  ///< For a reason of its own, with "stage" and "text".
  Broken,  ///< This process cannot go on, and any model in it may be the cause. With "text".
  Fatal,   ///< No worker could go on. With "text".
};

/// How many models keep all of the worker's stages busy.
size_t worker_window();

/// Serves until the line closes.
void serve_batch(const BatchOptions& options, std::span<const BatchModel> models, MessageLine& line);

}  // namespace sundog
