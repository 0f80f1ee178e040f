# sundog_add_sources(TARGET FOLDER...): adds the C++ and CUDA files of each folder, without its subfolders. Most of the
# time to compile or lint a file goes into the standard library's headers, so a folder's files are compiled together.
function(sundog_add_sources target)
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
