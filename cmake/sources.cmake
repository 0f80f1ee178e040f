# Most of the time to compile a small file goes into the standard library's headers. One precompiled copy serves every
# level of optimisation, though with GCC not -O0.
if((CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release AND NOT SUNDOG_SANITIZE) OR
   (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND SUNDOG_SANITIZE))
  if(SUNDOG_SANITIZE)  # or clang would refuse the header at another level, for the sake of __OPTIMIZE__
    target_compile_options(sundog_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-Xclang -fno-validate-pch>")
  elseif(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13 AND CMAKE_SYSTEM_PROCESSOR MATCHES x86_64)
    # From GCC 13, -O2 turns these on and -O1 does not, which would keep them from sharing the header.
    target_compile_options(sundog_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-munroll-only-small-loops;-mvzeroupper>")
  endif()
  file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
  add_library(sundog_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
  target_precompile_headers(sundog_precompiled PRIVATE ${CMAKE_CURRENT_LIST_DIR}/precompiled.h)
  target_link_libraries(sundog_precompiled PRIVATE sundog_options fmt::fmt)
endif()

# sundog_optimise(TARGET LEVEL): -O3 takes twice as long to compile as -O1, which only the hot loops repay.
function(sundog_optimise target level)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O${level}>)
endfunction()

# sundog_add_sources(TARGET FOLDER...): adds the C++ and CUDA files of each folder, without its subfolders. A folder's
# files are compiled and linted together, so that they share their headers and templates.
function(sundog_add_sources target)
  if(TARGET sundog_precompiled)
    target_precompile_headers(${target} REUSE_FROM sundog_precompiled)
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(folder ${ARGN})
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    file(GLOB host_code CONFIGURE_DEPENDS ${folder}/*.cpp)
    file(GLOB kernels CONFIGURE_DEPENDS ${folder}/*.cu)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${host_code} PROPERTIES UNITY_GROUP ${group})
    target_sources(${target} PRIVATE ${host_code} ${kernels})
  endforeach()
endfunction()

# sundog_embed(TARGET SOURCE FILE...): compiles a source, or the batch that it is in, again when a file that it embeds
# changes. The compiler does not report those.
function(sundog_embed target source)
  get_source_file_property(group ${source} UNITY_GROUP)
  set(batch ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${group}_cxx.cxx)
  set_source_files_properties(${source} ${batch} PROPERTIES OBJECT_DEPENDS "${ARGN}")
endfunction()

# sundog_find_folders(VARIABLE FOLDER...): those of these folders and their subfolders that have C++ files.
function(sundog_find_folders variable)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB_RECURSE folders CONFIGURE_DEPENDS ${ARGN})
  list(TRANSFORM folders REPLACE "/[^/]*$" "")
  list(REMOVE_DUPLICATES folders)
  set(${variable} ${folders} PARENT_SCOPE)
endfunction()

# sundog_add_tree(TARGET FOLDER...): as sundog_add_sources, with all subfolders.
function(sundog_add_tree target)
  sundog_find_folders(folders ${ARGN})
  sundog_add_sources(${target} ${folders})
endfunction()
