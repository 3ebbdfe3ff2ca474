#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace simcheck::detail::process {

/// Another program, started without a shell. It is killed if it still runs when this is destroyed.
class ChildProgram {
 public:
  /// Both its outputs go to the file `log`. Each of `environment` is NAME=VALUE to set a variable,
  /// or NAME to remove it. The program is in `file`, or else in the command's first word. Throws
  /// InputError if the program cannot be started.
  ChildProgram(std::vector<std::string> command, const std::string& log,
               std::vector<std::string> environment = {}, const char* file = nullptr);
  ChildProgram(const ChildProgram&) = delete;
  ChildProgram& operator=(const ChildProgram&) = delete;
  ~ChildProgram();

  /// Its exit code, or 128 plus the signal that ended it.
  int wait();

  /// The same, or nothing if it still runs.
  std::optional<int> poll();

  /// As Ctrl-C does.
  void interrupt();

 private:
  void reap(int options);

  pid_t id_ = 0;
  std::optional<int> exit_;
};

}  // namespace simcheck::detail::process
