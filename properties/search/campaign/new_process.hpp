#pragma once

#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/kernel/run/record.hpp>
#include <simcheck/properties/search/process/watchdog.hpp>

// A forked worker inherits all that the program drew as it started: hash salts, random seeds and
// the layout of memory. A record is only worth keeping if it fails without them, so the program is
// started again to replay it.
namespace simcheck::detail::campaign {

/// Marks the place that a new process of this program will come to, once its models are registered
/// and its own `main` has set things up. While one lives, failures are confirmed there.
class EntryPoint {
 public:
  /// If this process was started to replay a record, this does so and ends the process. Otherwise
  /// new ones will get this one's arguments, then `more_arguments`, and lack those variables.
  explicit EntryPoint(const std::vector<std::string>& more_arguments = {},
                      std::vector<std::string> unset_variables = {});
  EntryPoint(const EntryPoint&) = delete;
  EntryPoint& operator=(const EntryPoint&) = delete;
  ~EntryPoint();

  static bool exists();

  /// Whether the record fails in the same way in each of a few new processes. Gives nothing if none
  /// of them came to the entry point, which must exist.
  static std::optional<bool> reproduces(const run::Record& record, process::Timeout timeout);

 private:
  [[nodiscard]] std::optional<bool> try_once(const run::Record& record,
                                             process::Timeout timeout) const;

  std::vector<std::string> command_;
  std::vector<std::string> unset_variables_;
  const EntryPoint* outer_;
};

/// This process's arguments, starting with its name, wherever `main` may be.
std::vector<std::string> own_arguments();

}  // namespace simcheck::detail::campaign
