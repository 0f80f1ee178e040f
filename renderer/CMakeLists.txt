# sundog_checked_module(TARGET FILE_NAME SOURCE...): the kernels once more, with their checks on. See checked_module.h.
function(sundog_checked_module target name)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} UNITY_BUILD OFF
    CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
  target_compile_definitions(${target} PRIVATE SUNDOG_CHECKED)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O1>")
  target_link_libraries(${target} PRIVATE sundog_options)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
endfunction()

# The linker keeps the first copy of an inline function, and that must be the CPU back end's fully optimised one.
function(sundog_link_loops_first program)
  target_sources(${program} PRIVATE "$<FILTER:$<TARGET_OBJECTS:sundog_renderer>,INCLUDE,(_cpu_cxx.cxx|/cpu_backend.cpp).o$>")
endfunction()

add_library(sundog_renderer STATIC)
sundog_add_sources(sundog_renderer . cpu checks guiding)
sundog_checked_module(sundog_checked sundog-checked checks/build/checked_loops.cpp)
target_link_libraries(sundog_renderer PUBLIC sundog_shaders PRIVATE ${CMAKE_DL_LIBS})
# The tests put a faulty copy of these in their place.
set_source_files_properties(checks/self_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)

if(SUNDOG_CUDA)
  sundog_add_sources(sundog_renderer cuda)
  target_sources(sundog_checked PRIVATE checks/build/checked_kernels.cu)
  foreach(target sundog_renderer sundog_checked)
    target_link_libraries(${target} PRIVATE CUDA::cudart_static)
    # ptxas warns when it cannot determine a stack size, which is what recursion or a virtual call would cause.
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Xptxas=--warning-as-error>")
  endforeach()
else()
  sundog_add_sources(sundog_renderer no_cuda)
endif()
