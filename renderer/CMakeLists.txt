# The kernels once more, with their checks on, under another name: see checked_build.h.
function(sundog_checked_build target type)
  add_library(${target} ${type} ${ARGN})
  target_compile_definitions(${target} PRIVATE SUNDOG_CHECKED sundog=sundog_checked)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O1>")
  target_link_libraries(${target} PRIVATE sundog_options)
endfunction()

add_library(sundog_renderer STATIC
  accumulation.cpp checked_backend.cpp cpu_backend.cpp device.cpp ray_batch.cpp renderer.cpp scheduler.cpp self_test.cpp)
sundog_checked_build(sundog_checked STATIC checked_loops.cpp)
target_link_libraries(sundog_renderer PUBLIC sundog_shaders PRIVATE sundog_checked)
# The tests put a faulty copy of these in their place.
set_source_files_properties(self_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)

if(SUNDOG_CUDA)
  target_sources(sundog_renderer PRIVATE
    cuda_backend.cpp display_kernel.cu flight_kernels.cu principled_kernels.cu stage_kernels.cu test_kernels.cu
    trace_kernels.cu volume_kernels.cu)
  target_sources(sundog_renderer PRIVATE cuda_calls.cpp cuda_sampler.cpp gpu_tree_builder.cpp gpu_workspace.cpp group_kernels.cu tree_kernels.cu)
  target_sources(sundog_checked PRIVATE checked_kernels.cu)
  foreach(target sundog_renderer sundog_checked)
    target_link_libraries(${target} PRIVATE CUDA::cudart_static)
    # ptxas warns when it cannot determine a stack size, which is what recursion or a virtual call would cause.
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Xptxas=--warning-as-error>")
  endforeach()
else()
  target_sources(sundog_renderer PRIVATE no_cuda_backend.cpp)
endif()
target_sources(sundog_renderer PRIVATE adaptive.cpp film_buffers.cpp film_state.cpp render_view.cpp)
target_sources(sundog_renderer PRIVATE pass_renderer.cpp $<$<BOOL:${SUNDOG_CUDA}>:pass_kernel.cu>)
