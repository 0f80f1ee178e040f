# The man page, the page of options and the shells' completions are made from the parser itself, so they cannot drift from it.
add_executable(write_manual command_list.cpp completion.cpp main.cpp man_page.cpp options_page.cpp)
target_compile_definitions(write_manual PRIVATE SUNDOG_VERSION="${PROJECT_VERSION}")
target_compile_options(write_manual PRIVATE -O0)
target_link_libraries(write_manual PRIVATE sundog_app CLI11::CLI11)

set(folder ${PROJECT_BINARY_DIR}/manual)
set(files ${folder}/sundog.1 ${folder}/sundog.bash ${folder}/_sundog ${folder}/sundog.fish ${folder}/options.md)
add_custom_command(OUTPUT ${files} COMMAND write_manual ${folder} DEPENDS write_manual VERBATIM)
add_custom_target(sundog_manual ALL DEPENDS ${files})
add_custom_target(update_options_page
  COMMAND ${CMAKE_COMMAND} -E copy ${folder}/options.md ${PROJECT_SOURCE_DIR}/docs/reference/options.md VERBATIM)
add_dependencies(update_options_page sundog_manual)
