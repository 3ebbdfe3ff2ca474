#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <span>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/systems/programs/command.hpp>
#include <simcheck/core/systems/programs/os/paths.hpp>
#include <simcheck/core/systems/programs/plan.hpp>

namespace simcheck::detail::programs {
namespace {

namespace fs = std::filesystem;

/// Far beyond what two cores can run, and within what /etc/hosts can number.
constexpr std::size_t most_nodes = 250;
/// About three years, which keeps every sum of times in nanoseconds far from overflowing.
constexpr Ticks longest_time = 100'000'000'000;

std::vector<std::string> commands_of(const ProgramPlan& plan) {
  std::vector<std::string> commands = plan.servers;
  commands.insert(commands.end(), plan.clients.begin(), plan.clients.end());
  return commands;
}

std::string validate_numbers(const ProgramPlan& plan) {
  const std::array<std::pair<const char*, Ticks>, 8> times = {{
      {"warm_up", plan.warm_up},
      {"horizon", plan.horizon},
      {"outage", plan.outage},
      {"settle", plan.settle},
      {"sync_time", plan.sync_time},
      {"network.max_latency", plan.network.max_latency},
      {"limits.skew", plan.limits.skew},
      {"limits.jump", plan.limits.jump},
  }};
  for (const auto& [name, time] : times) {
    if (time < 0 || time > longest_time) {
      return fmt::format("{} must be from 0 to {} milliseconds", name, longest_time);
    }
  }
  if (plan.settle == 0 || plan.outage == 0) return "settle and outage must be above 0";
  if (!(plan.spin_seconds > 0)) return "spin_seconds must be above 0";
  if (plan.limits.outcasts != 0) return "limits.outcasts must be 0, since every fault ends";
  if (plan.servers.size() + plan.clients.size() + plan.client_tasks > most_nodes) {
    return fmt::format("there may be at most {} nodes", most_nodes);
  }
  return {};
}

std::string validate_faults(const ProgramPlan& plan) {
  for (const ScriptedFault& scripted : plan.script) {
    const Fault fault = scripted.fault;
    if (fault == Fault::drop || fault == Fault::duplicate || fault == Fault::stabilise) {
      return "the script of programs cannot hold drop, duplicate or stabilise";
    }
  }
  ClusterPlan cluster = cluster_plan_of(plan);
  if (!plan.servers.empty()) return cluster::validate_cluster_plan(cluster, {});
  FaultBudget asked_for = plan.faults;
  asked_for.disk.damage = 0;  // There is some by default.
  if (!plan.script.empty() ||
      fields::fingerprint(asked_for) != fields::fingerprint(FaultBudget())) {
    return "faults strike only servers, and there are none";
  }
  cluster.nodes = 1;
  return cluster::validate_cluster_plan(cluster, {});
}

std::string validate_files(const ProgramPlan& plan) {
  for (const std::string& variable : plan.environment) {
    if (!is_assignment(variable)) return fmt::format("environment: {} is not NAME=VALUE", variable);
  }
  for (const std::string& file : plan.files) {
    std::error_code ignored;
    if (!fs::exists(file, ignored)) return fmt::format("files: there is no {}", file);
  }
  try {
    for (const std::string& command : commands_of(plan)) launches_of(command, plan.environment);
  } catch (const InputError& error) {
    return error.cause();
  }
  return {};
}

/// Executables are large and every run needs their hashes, so each version is read only once.
std::string hash_of(const std::string& path) {
  static std::mutex mutex;
  static std::map<std::tuple<std::string, fs::file_time_type, std::uintmax_t>, std::string> known;
  const std::scoped_lock lock(mutex);
  std::string& hash = known[{fs::absolute(path), fs::last_write_time(path), fs::file_size(path)}];
  if (!hash.empty()) return hash;
  std::uint64_t sum = 0;
  std::string block(std::size_t{1} << 20, '\0');
  for (std::ifstream file(path, std::ios::binary); file;) {
    file.read(block.data(), std::ssize(block));
    sum = base::combine(sum, base::hash_bytes({block.data(), std::size_t(file.gcount())}));
  }
  return hash = fmt::format("{:016x}", sum);
}

}  // namespace

ClusterPlan cluster_plan_of(const ProgramPlan& plan) {
  ClusterPlan cluster;
  cluster.nodes = static_cast<std::uint32_t>(plan.servers.size());
  cluster.clients = static_cast<std::uint32_t>(plan.clients.size()) + plan.client_tasks;
  cluster.horizon = plan.horizon;
  cluster.settle = plan.settle;
  cluster.network = {plan.network.min_latency, plan.network.max_latency};
  cluster.disk = plan.disk;
  cluster.faults = plan.faults;
  cluster.limits = plan.limits;
  cluster.script = plan.script;
  return cluster;
}

std::string validate_plan(const ProgramPlan& plan, bool has_operations) {
  if (plan.servers.empty() && plan.clients.empty()) {
    return R"(there is no command to run; give some, as in --set 'servers=["./server"]' )"
           R"(--set 'clients=["./client n1"]')";
  }
  if (has_operations != (plan.client_tasks > 0)) {
    return has_operations ? "client_tasks must be at least 1, or no operation would be performed"
                          : "client_tasks needs a Workload, which is written in C++";
  }
  for (const auto check : {validate_numbers, validate_faults, validate_files}) {
    if (std::string problem = check(plan); !problem.empty()) return problem;
  }
  return tracer::why_tracing_fails();
}

std::vector<ProgramPlan::FileHash> hash_executables(const ProgramPlan& plan) {
  std::vector<ProgramPlan::FileHash> hashes;
  const auto add = [&hashes](const std::string& path) {
    std::error_code ignored;
    if (path.starts_with("/proc/") || !fs::is_regular_file(path, ignored)) return;
    if (std::ranges::count(hashes, path, &ProgramPlan::FileHash::path) != 0) return;
    hashes.push_back({path, hash_of(path)});
  };
  for (const std::string& command : commands_of(plan)) {
    for (const os::Launch& launch : launches_of(command, plan.environment)) {
      add(os::real_path_of(launch.path));
      // For an interpreter, the program is among the arguments.
      for (const std::string& argument : std::span(launch.arguments).subspan(1)) {
        if (argument.find_first_of("./") != std::string::npos) add(argument);
      }
    }
  }
  return hashes;
}

void prepare_for_record(ProgramPlan& plan) {
  plan.faults = cluster::budget_with_script(cluster_plan_of(plan));
  plan.script.clear();
  plan.executables = hash_executables(plan);
}

}  // namespace simcheck::detail::programs
