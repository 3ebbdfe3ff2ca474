#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include <simcheck/core/systems/threads/interposers/start_up.hpp>
#include <simcheck/properties/threads/registration.hpp>
#include <simcheck/tools/commands/dispatch.hpp>

// What `simcheck_use_threads(TARGET MAIN)` runs in place of the program's own `main`.
namespace simcheck::detail::threads {
namespace {

char* copy_of(const char* text) {
  const std::size_t size = std::strlen(text) + 1;
  return static_cast<char*>(std::memcpy(std::malloc(size), text, size));
}

/// Does on the thread `main` what libc does in a new process. The arguments are never freed, since
/// other threads may outlive `main`.
void run_program(const WholeProgram& program, const ThreadOptions& options) {
  const auto count = static_cast<int>(options.args.size()) + 1;
  auto** const arguments = static_cast<char**>(std::calloc(count + 1, sizeof(char*)));
  arguments[0] = copy_of(program_invocation_short_name);
  for (int i = 1; i < count; ++i) arguments[i] = copy_of(options.args[i - 1].c_str());
  optind = 0;  // This makes getopt start over, as libc's own variables are not put back.
  for (const WholeProgram::Constructor constructor : program.constructors) {
    constructor(count, arguments, environ);
  }
  std::exit(program.main(count, arguments, environ));
}

}  // namespace

int test_whole_program(const WholeProgram& program, int argc, char** argv) {
  add_thread_model("main",
                   [&program](const ThreadOptions& options) { run_program(program, options); }, {})
      .summary = "The program's own main()";
  return commands::run_commands(argc, argv);
}

}  // namespace simcheck::detail::threads
