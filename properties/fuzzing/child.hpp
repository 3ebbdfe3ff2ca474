#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace simcheck::detail::fuzzing {

/// Another program, started without a shell. It is killed if it still runs when this is destroyed.
class ChildProgram {
 public:
  /// Both its outputs go to the file `log`. Throws InputError if it cannot be started.
  ChildProgram(std::vector<std::string> command, const std::string& log);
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

}  // namespace simcheck::detail::fuzzing
