# The commands that render to files: render, merge and batch.
add_library(sundog_jobs STATIC
  batch.cpp batch_folder.cpp batch_report.cpp batch_worker.cpp checkpoint.cpp dataset.cpp film_file.cpp finishing.cpp
  frames.cpp identity.cpp launch_group.cpp launcher.cpp merge.cpp model_list.cpp render.cpp render_job.cpp
  stop_signals.cpp turntable.cpp work_queue.cpp worker_process.cpp)
target_link_libraries(sundog_jobs PUBLIC sundog_app PRIVATE ZLIB::ZLIB)
# app/options.h declares the commands, so whatever links sundog_app gets them.
target_link_libraries(sundog_app INTERFACE sundog_jobs)
