# Each NAME_fuzzer.cpp is a libFuzzer target; run.sh builds and runs them.
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)

# Never built, but it shows the sources to clang-tidy, as one batch in which each entry point has its own name.
add_library(fuzzer_sources OBJECT EXCLUDE_FROM_ALL ${fuzzers})
target_link_libraries(fuzzer_sources PRIVATE sundog_formats)
set_target_properties(fuzzer_sources PROPERTIES UNITY_BUILD_UNIQUE_ID LLVMFuzzerTestOneInput)

option(SUNDOG_FUZZ "Add the libFuzzer targets, which need clang" OFF)
if(NOT SUNDOG_FUZZ)
  return()
endif()

# Clang compiles only the sources that a fuzzer's "// Instrumented:" lines match. The linker prefers them to their
# copies in the ordinary libraries, which supply the rest.
find_program(SUNDOG_CLANG NAMES clang++-19 clang++ REQUIRED)
foreach(rule CMAKE_CXX_COMPILE_OBJECT CMAKE_CXX_LINK_EXECUTABLE)
  string(REPLACE "<CMAKE_CXX_COMPILER>" ${SUNDOG_CLANG} ${rule} "${${rule}}")
endforeach()

foreach(source ${fuzzers})
  cmake_path(GET source STEM name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(STRINGS ${source} patterns REGEX "^// Instrumented: ")
  string(REPLACE "// Instrumented:" "" patterns "${patterns}")
  string(REPLACE " " ";${PROJECT_SOURCE_DIR}/" patterns "${patterns}")
  file(GLOB instrumented ${patterns})
  add_executable(${name} EXCLUDE_FROM_ALL ${source} ${instrumented})
  set_target_properties(${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  foreach(library sundog_core sundog_volume sundog_scene sundog_viewer)
    target_include_directories(${name} SYSTEM PRIVATE
      "$<FILTER:$<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>,EXCLUDE,^${PROJECT_SOURCE_DIR}$>")
  endforeach()
  target_compile_options(${name} PRIVATE
    -fsanitize=fuzzer,address -gline-tables-only -Wno-error
    -UNDEBUG -D_GLIBCXX_ASSERTIONS -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer,address LINKER:--allow-multiple-definition)
  target_link_libraries(${name} PRIVATE sundog_serve BZip2::BZip2 OpenEXR::OpenEXR ZLIB::ZLIB)
endforeach()
