#include <dlfcn.h>
#include <execinfo.h>

#include <csetjmp>
#include <cstring>
#include <span>
#include <string_view>

#include <simcheck/core/systems/threads/interposers/interposers.hpp>
#include <simcheck/core/systems/threads/interposers/start_up.hpp>
#include <simcheck/core/systems/threads/machine/modules.hpp>

// Until `main` begins, whatever is allocated belongs to the program's global variables, and goes to
// the start-up heap so that it can be put back after each run.

using Constructor = simcheck::detail::threads::WholeProgram::Constructor;
using Main = int (*)(int, char**, char**);

extern "C" {
extern Constructor __init_array_start[];
extern Constructor __init_array_end[];
int __libc_start_main(Main main, int argc, char** argv, Constructor init, void (*fini)(),
                      void (*loader_fini)(), void* stack_end);
}

namespace simcheck::detail::threads {
namespace {

constinit WholeProgram whole_program;
constinit const void* constructor_call = nullptr;
std::jmp_buf constructor_skipped;

/// Runs before the constructors of any library.
void begin_start_up(int /*argc*/, char** /*argv*/, char** /*environment*/) {
  machine::find_known_code();
  base::in_code_under_test = true;
}

[[gnu::used, gnu::section(".preinit_array")]] Constructor start_up_entry = begin_start_up;

/// An instrumented function reports its entry before it does anything. So a constructor that
/// reports one with this function as its caller is the user's, and can be left at once.
[[gnu::noinline]] bool run_unless_instrumented(Constructor constructor, int argc, char** argv,
                                               char** environment) {
  if (setjmp(constructor_skipped) != 0) return false;
  constructor(argc, argv, environment);
  return true;
}

/// The user's constructors are put off, to run anew within each run. They may then start threads,
/// and their objects are destroyed at each exit.
void run_our_constructors(int argc, char** argv, char** environment) {
  run_unless_instrumented(
      [](int, char**, char**) { constructor_call = __builtin_return_address(0); }, 0, {}, {});
  function_entry_probe = [](const void* return_address) {
    if (return_address == constructor_call) std::longjmp(constructor_skipped, 1);
  };
  base::in_code_under_test = false;
  for (const Constructor constructor : std::span(&__init_array_start[0], &__init_array_end[0])) {
    if (!run_unless_instrumented(constructor, argc, argv, environment)) {
      whole_program.constructors.push_back(constructor);
    }
  }
  function_entry_probe = nullptr;
}

int begin_main(int argc, char** argv, char** environment) {
  base::in_code_under_test = false;
  void* frame = nullptr;
  ::backtrace(&frame, 1);  // The unwinder sets itself up once, which no run should see.
  if (test_whole_program != nullptr) return test_whole_program(whole_program, argc, argv);
  // Most programs would ignore the argument and exit with 0, which looks like a pass.
  const std::string_view command = argc > 1 ? argv[1] : "";
  if (commands_are_linked == nullptr && (command == "check" || command == "explore")) {
    machine::refuse_program(
        "this program has its own main() and not simcheck's commands; to test that main(), write "
        "simcheck_use_threads(TARGET MAIN) in CMake");
  }
  return whole_program.main(argc, argv, environment);
}

}  // namespace

void* find_real(const char* name) {
  const base::HarnessScope scope;
  // Before glibc 2.36, a plain look-up gives the oldest version, with another pthread_cond_t.
  void* function = std::strncmp(name, "pthread_cond_", std::strlen("pthread_cond_")) == 0
                       ? ::dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2")
                       : nullptr;
  if (function == nullptr) function = ::dlsym(RTLD_NEXT, name);
  if (function == nullptr) {
    machine::refuse_program("to test real threads, link libc and libstdc++ dynamically");
  }
  return function;
}

}  // namespace simcheck::detail::threads

int __libc_start_main(Main main, int argc, char** argv, Constructor init, void (*fini)(),
                      void (*loader_fini)(), void* stack_end) {
  namespace threads = simcheck::detail::threads;
  threads::whole_program.main = main;
  if (threads::test_whole_program != nullptr) init = threads::run_our_constructors;
  return SIMCHECK_REAL(__libc_start_main)(threads::begin_main, argc, argv, init, fini, loader_fini,
                                          stack_end);
}
