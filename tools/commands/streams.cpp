#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string>
#include <system_error>

#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/tools/commands/streams.hpp>

namespace simcheck::detail::commands {
namespace {

int report_descriptor = STDOUT_FILENO;
bool standard_output_broke = false;
bool some_output_lost = false;

}  // namespace

void print(std::string_view text) {
  std::fflush(stdout);  // What the model has printed comes first.
  while (!text.empty() && !standard_output_broke) {
    const ssize_t count = ::write(report_descriptor, text.data(), text.size());
    if (count >= 0) {
      text.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      standard_output_broke = some_output_lost = true;
      // A reader that has seen enough, such as `head`, needs no telling.
      if (errno == EPIPE) return;
      complain("cannot write to standard output: " + std::generic_category().message(errno));
    }
  }
}

void complain(std::string_view message) {
  std::fputs(("simcheck: " + text::printable(message) + '\n').c_str(), stderr);
}

void reserve_standard_output() {
  report_descriptor = ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
}

void note_lost_output(std::string_view message) {
  complain(message);
  some_output_lost = true;
}

bool output_was_lost() { return some_output_lost; }

}  // namespace simcheck::detail::commands
