# The man page and the shells' completions are made from the parser itself, so they cannot drift from it.
add_executable(write_manual command_list.cpp completion.cpp main.cpp man_page.cpp)
target_compile_definitions(write_manual PRIVATE SUNDOG_VERSION="${PROJECT_VERSION}")
target_compile_options(write_manual PRIVATE -O0)
target_link_libraries(write_manual PRIVATE sundog_app CLI11::CLI11)

set(folder ${PROJECT_BINARY_DIR}/manual)
set(files ${folder}/sundog.1 ${folder}/sundog.bash ${folder}/_sundog ${folder}/sundog.fish)
add_custom_command(OUTPUT ${files} COMMAND write_manual ${folder} DEPENDS write_manual VERBATIM)
add_custom_target(sundog_manual ALL DEPENDS ${files})
