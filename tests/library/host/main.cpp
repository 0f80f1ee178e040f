// dlopen_host LIBRARY FILE...: loads each file, and prints what became of it. Like Python, it does not link the
// library, keeps its symbols local, has several threads, changes its folder, and may ignore SIGCHLD.
#include <dlfcn.h>
#include <sundog/sundog.h>

#include <csignal>
#include <future>
#include <iostream>

namespace {

template <class Function>
Function* find(void* library, const char* name) {
  void* const symbol = dlsym(library, name);
  if (symbol == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Function*>(symbol);
}

std::string load(void* library, const std::string& file) try {
  using Strings = std::vector<std::string>;
  const auto construct = find<void(void*, const Strings&, const sundog::TracerOptions&)>(
      library,
      "_ZN6sundog6TracerC1ERKSt6vectorINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESaIS7_EERKNS_"
      "13TracerOptionsE");
  const auto destroy = find<void(void*)>(library, "_ZN6sundog6TracerD1Ev");
  alignas(sundog::Tracer) char tracer[sizeof(sundog::Tracer)];
  construct(tracer, {file}, {.device = "cpu"});
  destroy(tracer);
  return file + " loaded";
} catch (const std::exception& error) {
  return error.what();
}

}  // namespace

int main(int argc, char** argv) try {
  std::signal(SIGCHLD, SIG_IGN);
  void* const library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error(dlerror());
  std::filesystem::current_path("/");
  std::vector<std::future<std::string>> outcomes;
  outcomes.reserve(argc);
  for (int i = 2; i < argc; ++i) outcomes.push_back(std::async(std::launch::async, load, library, argv[i]));
  for (std::future<std::string>& outcome : outcomes) std::cout << outcome.get() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
