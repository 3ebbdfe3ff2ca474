#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>

#include <simcheck/properties/explore/limits.hpp>

namespace simcheck::detail::explore {
namespace {

/// A line such as `MemAvailable:  1024 kB` of one of Linux's status files, in bytes.
std::optional<std::uint64_t> status_bytes(const char* path, std::string_view name) {
  std::ifstream file(path);
  for (std::string word; file >> word;) {
    if (std::uint64_t kibibytes = 0; word == name && file >> kibibytes) return kibibytes << 10;
    file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return std::nullopt;
}

/// The least limit of this process's control group and of those above it.
std::uint64_t control_group_bytes() {
  std::vector<std::string> files = {"/sys/fs/cgroup/memory/memory.limit_in_bytes"};
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::")) continue;
    line += '/';
    for (auto end = line.find('/'); end != std::string::npos; end = line.find('/', end + 1)) {
      files.push_back("/sys/fs/cgroup" + line.substr(3, end - 3) + "/memory.max");
    }
  }
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  for (const std::string& path : files) {
    if (std::uint64_t bytes = 0; std::ifstream(path) >> bytes) least = std::min(least, bytes);
  }
  return least;
}

}  // namespace

Limits::Limits(const Problem& problem)
    : problem_(&problem), options_(&problem.options), neighbours_(problem.neighbours) {}

Limit Limits::reached(std::uint64_t growth, std::uint64_t later) {
  // Reading the status files takes some 50 microseconds, so this keeps it under 1% of the time.
  constexpr double interval = 0.01;
  constexpr std::uint64_t large_growth = std::uint64_t{1} << 20;
  if (problem_->monitor().should_stop()) return Limit::interrupt;
  if (out_of_time()) return Limit::time;
  if (seconds() < last_look_ + interval && growth < large_growth) return Limit::none;
  last_look_ = seconds();
  growth += later;

  const std::uint64_t needed = status_bytes("/proc/self/status", "VmRSS:").value_or(0) + growth;
  if (options_->memory) return needed > *options_->memory ? Limit::memory : Limit::none;

  if (container_bytes_ == 0) container_bytes_ = control_group_bytes();
  if (needed * neighbours_ > container_bytes_ / 10 * 9) return Limit::machine;
  // Other programs come and go, so what is left is read each time.
  const auto available = status_bytes("/proc/meminfo", "MemAvailable:");
  const std::uint64_t reserve = (std::uint64_t{64} << 20) + (needed * neighbours_ / 10);
  return available && *available < (growth * neighbours_) + reserve ? Limit::machine : Limit::none;
}

void Limits::show(Progress progress) {
  progress.seconds = seconds();
  if (!options_->progress) return;
  if (progress.seconds < next_progress_) return;
  next_progress_ = progress.seconds + 0.5;
  options_->progress(progress);
}

std::string Limits::explain(Limit limit) const {
  switch (limit) {
    case Limit::states:
      return fmt::format("stopped at --max-states {}", options_->max_states.value_or(0));
    case Limit::time:
      return fmt::format("stopped at --time {}", options_->seconds.value_or(0));
    case Limit::memory:
      return fmt::format("stopped at --memory, {:.1f} MiB",
                         static_cast<double>(options_->memory.value_or(0)) / (1 << 20));
    case Limit::machine:
      return "stopped before the machine ran out of memory";
    case Limit::interrupt:
      return "interrupted";
    case Limit::none:
      break;
  }
  return {};
}

}  // namespace simcheck::detail::explore
