// write_manual FOLDER
#include "app/cli/manual/manual.h"
#include "app/options.h"

int main(int argc, char** argv) {
  using namespace sundog;
  return run_program([&] {
    if (argc != 2) fail("usage: write_manual FOLDER");
    const Path folder = argv[1];
    create_directories(folder);
    const CommandList list = list_commands();
    write_file(folder / "sundog.1", man_page(list));
    write_file(folder / "sundog.bash", bash_completion(list));
    write_file(folder / "_sundog", zsh_completion(list));
    write_file(folder / "sundog.fish", fish_completion(list));
    write_file(folder / "options.md", options_page(list));
    return ExitStatus::Done;
  });
}
