# sundog-planted and its checked module are sundog with bugs for the soak and the self-test to find. They are patched
# into copies of the sources, so the shipped ones know nothing of them. The module has GPU kernels only with
# SUNDOG_PLANT_ON_GPU, since they take over a minute to compile.
option(SUNDOG_PLANT_ON_GPU "Plant the bugs in the GPU's kernels too" OFF)
set(copies ${CMAKE_CURRENT_BINARY_DIR}/copies)

# plant(FILE RIGHT WRONG [RIGHT WRONG]...)
function(plant file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
  file(READ ${PROJECT_SOURCE_DIR}/${file} text)
  math(EXPR last "${ARGC} - 1")
  foreach(right RANGE 1 ${last} 2)
    math(EXPR wrong "${right} + 1")
    string(FIND "${text}" "${ARGV${right}}" found)
    if(found EQUAL -1)
      message(FATAL_ERROR "${file} no longer has the place for a planted bug: ${ARGV${right}}")
    endif()
    string(REPLACE "${ARGV${right}}" "${ARGV${wrong}}" text "${text}")
  endforeach()
  file(CONFIGURE OUTPUT ${copies}/${file} CONTENT "${text}" @ONLY)
endfunction()

# <= for < in the walk's cell bound, where it enters and where it steps.
plant(volume/grid.h "min_component(high - voxel) > 0" "min_component(high - voxel) > (planted::is(planted::Walk) ? -1 : 0)")
plant(volume/grid_walk.h "grid.high - splat(1)" "grid.high - splat(planted::is(planted::Walk) ? 0 : 1)"
  # Two more that stay within the grid: a step over a voxel, and a step that goes nowhere.
  "forward ? last + 1 :"
  "planted::is(planted::Stall) ? voxel_[axis] : forward ? last + (planted::is(planted::Skip) ? 2 : 1) :")
# The stack is one entry short whichever bug is alive, since its size is fixed when it is compiled.
plant(bvh/traversal.h "2 * (max_tree_depth - 1) + 3" "2 * (max_tree_depth - 1) + 2"
  "nodes_.first + count_bits(nodes_.bits & ((1U << slot) - 1))"
  "nodes_.first * (planted::is(planted::Stray) ? 1000 : 1) +
   count_bits(nodes_.bits & ((1U << slot) - 1) & (planted::is(planted::Child) ? 0xfe : 0xff))")
plant(materials/lobes.h "? reflectance : transmittance)"
  "? reflectance * (planted::is(planted::Negative) ? -1 : planted::is(planted::Dim) ? 0.999f : 1) : transmittance)")
plant(materials/microfacet.h "return clamp((s + p) / 2, 0.0f, 1.0f)"
  "return planted::is(planted::Nan) && cosine < 0.05f ? NAN : clamp((s + p) / 2, 0.0f, 1.0f)")
plant(core/prefix_sum.h "sums.back() + static_cast<std::uint64_t>(size)"
  "planted::is(planted::Sum) ? static_cast<bool>(sums.back() + size) : sums.back() + size")
plant(core/portability.h "return data[index]" "return data[planted::is(planted::Index) ? static_cast<uint32_t>(index) : index]")
plant(shaders/arrival.h "const Ray ray = path.ray();"
  "const Ray ray = path.ray();
   if (planted::is(planted::Crash) && hit.found()) *reinterpret_cast<volatile int*>(uintptr_t{8} + view.scene.fills.size) = 0;")
set(first_of_frame "namespace sundog {
  static bool is_first_of_frame(Stage stage, const Wavefront& wave) {
    return queue_of(stage) == Reads::Numbers && wave.first_new_number == 0;
  }")
plant(renderer/checks/build/checked_loops.cpp "run_stage_range" "run_planted_stage" "namespace sundog {" "${first_of_frame}
  static void run_planted_stage(Stage stage, const RenderView& view, const Wavefront& wave, size_t begin, size_t end) {
    if (planted::is(planted::Leak) && is_first_of_frame(stage, wave)) {
      static void* volatile leaked = nullptr;
      leaked = std::calloc(8192, 1);
      static_cast<void>(leaked);
    }
    static std::atomic<int> frames = 0;
    frames += is_first_of_frame(stage, wave) ? 1 : 0;
    while (planted::is(planted::Hang) && view.mode == RenderMode::Mip) usleep(1000);
    if (planted::is(planted::Slow) && is_first_of_frame(stage, wave) && view.seed % 64 == 0) usleep(100000);
    static const uint64_t first_seed = view.seed;
    RenderView drifted = view;
    if (planted::is(planted::Drift) && frames > 20 && view.seed == first_seed) drifted.camera.top_left.x += 1e-3f;
    run_stage_range(stage, drifted, wave, begin, end);
  }")
plant(renderer/checks/build/checked_kernels.cu "namespace sundog {" "${first_of_frame}"
  "cudaSuccess) launch_test(" "cudaSuccess) planted::send(), launch_test("
  "cudaSuccess) launch_stage(" "cudaSuccess) planted::send();
   if (void* leaked = nullptr; planted::is(planted::Leak) && is_first_of_frame(stage, wave)) cudaMalloc(&leaked, 1 << 20);
   launch_stage(")

sundog_checked_module(planted_kernels sundog-planted ${copies}/renderer/checks/build/checked_loops.cpp)
if(SUNDOG_CUDA AND SUNDOG_PLANT_ON_GPU)
  target_sources(planted_kernels PRIVATE ${copies}/renderer/checks/build/checked_kernels.cu)
  target_link_libraries(planted_kernels PRIVATE CUDA::cudart_static)
endif()
add_library(planted_scan OBJECT ${PROJECT_SOURCE_DIR}/renderer/checks/self_test.cpp)
target_link_libraries(planted_scan PRIVATE sundog_options fmt::fmt)
file(CONFIGURE OUTPUT ${copies}/scan/core/prefix_sum.h CONTENT "#include \"${copies}/core/prefix_sum.h\"\n")
target_include_directories(planted_scan BEFORE PRIVATE ${copies}/scan)
target_include_directories(planted_kernels BEFORE PRIVATE ${copies})
foreach(target planted_kernels planted_scan)
  target_compile_options(${target} PRIVATE "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/planted.h")
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
endforeach()

# Its own object comes before the libraries, and so takes the place of theirs.
add_executable(sundog-planted ${PROJECT_SOURCE_DIR}/app/cli/main/main.cpp $<TARGET_OBJECTS:planted_scan>)
set_target_properties(sundog-planted PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(sundog-planted PRIVATE sundog_serve)
add_dependencies(sundog-planted planted_kernels)
add_dependencies(sundog_tests sundog-planted)

foreach(device cpu cuda)
  if(device STREQUAL cpu OR SUNDOG_PLANT_ON_GPU)
    add_test(NAME planted/${device} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/find.sh $<TARGET_FILE_DIR:sundog> ${device})
  endif()
endforeach()
