#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/search/process/child.hpp>

namespace simcheck::detail::process {
namespace {

/// This process's variables with the changes, ended by a null.
std::vector<char*> environment_with(std::vector<std::string>& changes) {
  const auto name_of = [](std::string_view text) { return text.substr(0, text.find('=')); };
  std::vector<char*> variables;
  for (char* const* variable = environ; *variable != nullptr; ++variable) {
    if (std::ranges::count(changes, name_of(*variable), name_of) == 0) {
      variables.push_back(*variable);
    }
  }
  for (std::string& change : changes) {
    if (name_of(change) != change) variables.push_back(change.data());
  }
  variables.push_back(nullptr);
  return variables;
}

}  // namespace

ChildProgram::ChildProgram(std::vector<std::string> command, const std::string& log,
                           std::vector<std::string> environment, const char* file) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  const std::vector<char*> variables = environment_with(environment);

  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  ::posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  const int error = ::posix_spawn(&id_, file != nullptr ? file : arguments[0], &files, nullptr,
                                  arguments.data(), variables.data());
  ::posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw InputError("cannot run: " + std::generic_category().message(error)).in_file(command[0]);
  }
}

ChildProgram::~ChildProgram() {
  if (!exit_) ::kill(id_, SIGKILL);
  wait();
}

int ChildProgram::wait() {
  while (!exit_) reap(0);
  return *exit_;
}

std::optional<int> ChildProgram::poll() {
  if (!exit_) reap(WNOHANG);
  return exit_;
}

void ChildProgram::interrupt() {
  if (!poll()) ::kill(id_, SIGINT);
}

void ChildProgram::reap(int options) {
  int status = 0;
  const pid_t ended = ::waitpid(id_, &status, options);
  if (ended == id_) exit_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  if (ended < 0 && errno != EINTR) exit_ = -1;  // Reaped already, as when SIGCHLD is ignored.
}

}  // namespace simcheck::detail::process
