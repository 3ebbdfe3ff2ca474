#include <map>

#include <simcheck/core/systems/queueing/engine/deadlock.hpp>
#include <simcheck/core/systems/queueing/engine/regions.hpp>
#include <simcheck/core/systems/queueing/engine/station.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing::detail::engine {
namespace {

/// How many jobs on the servers of one station wait for room at another.
using Waits = std::map<std::pair<std::size_t, std::size_t>, std::size_t>;

Waits waits_for_room(const Simulation& simulation) {
  Waits waits;
  for (const Job& job : simulation.jobs()) {
    if (job.state == JobState::blocked && job.holds_server)
      ++waits[{job.origin->index(), job.at->index()}];
    if (job.state != JobState::in_service || job.link == Job::unpicked) continue;
    if (static_cast<const Station*>(job.at)->is_stalled(job.job_class, job.link)) {
      ++waits[{job.at->index(), job.at->node().visits[job.job_class].links[job.link].node}];
    }
  }
  return waits;
}

/// Whether a station with so many jobs that never move will never free a place.
bool is_stuck(const Simulation& simulation, std::size_t index, std::size_t pinned) {
  const Node& node = simulation.layout().nodes()[index];
  const auto is_impatient = [](const Visit& visit) { return static_cast<bool>(visit.patience); };
  const bool may_lose_jobs =
      simulation.layout().gets_signals(index) || std::ranges::any_of(node.visits, is_impatient);
  if (may_lose_jobs) return false;
  const bool others_wait =
      !shares(node.scheduling) && !preempts(node.scheduling) && pinned >= node.servers;
  const auto& station = static_cast<const Station&>(simulation.element(index));
  // In JMT the jobs that are pinned take up no place, so others may yet come and go.
  const bool all_pinned = pinned >= station.occupancy() && !simulation.layout().follows_jmt();
  return others_wait || station.usable_servers() == 0 || all_pinned;
}

/// Keeps only the waits for stations that are stuck because of such waits.
void keep_hopeless(const Simulation& simulation, Waits& waits) {
  for (bool shrank = true; shrank;) {
    std::map<std::size_t, std::size_t> pinned;
    for (const auto& [pair, jobs] : waits) pinned[pair.first] += jobs;
    shrank =
        std::erase_if(waits, [&](const auto& wait) {
          const auto target = pinned.find(wait.first.second);
          return target == pinned.end() || !is_stuck(simulation, target->first, target->second);
        }) > 0;
  }
}

std::string wait_reason(const Simulation& simulation, const Job& job) {
  if (job.state == JobState::gone || job.state == JobState::forked || job.holds_server) return {};
  const std::string place = excerpt(job.at->node().name);
  if (job.state == JobState::joining) return fmt::format("at {} for other tasks", place);
  if (job.state == JobState::held_up) return fmt::format("at {} behind a blocked job", place);
  if (job.state == JobState::blocked) return fmt::format("for room at {}", place);
  if (job.state != JobState::shut_out) return fmt::format("at {} for service", place);
  const Region* region = simulation.regions().obstacle(job, *job.at);
  if (region == nullptr) return fmt::format("behind others to enter a region at {}", place);
  return fmt::format("to enter region {} at {}", excerpt(region->name), place);
}

void describe_dead_marking(const Simulation& simulation, std::vector<std::string>& lines) {
  const auto tokens = [&](const Arc& arc) {
    return static_cast<std::size_t>(simulation.element(arc.node).meter(arc.job_class).jobs.value());
  };
  const auto name = [&](const Arc& arc) {
    return excerpt(simulation.layout().nodes()[arc.node].name);
  };
  for (const Node& node : simulation.layout().nodes()) {
    for (const Mode& mode : node.modes) {
      for (const Arc& arc : mode.inputs) {
        if (tokens(arc) >= arc.count) continue;
        lines.push_back(fmt::format("{} waits for tokens in {}, which has {} of {}",
                                    excerpt(node.name), name(arc), tokens(arc), arc.count));
      }
      for (const Arc& arc : mode.inhibitors) {
        if (tokens(arc) < arc.count) continue;
        lines.push_back(fmt::format("{} is inhibited by {}", excerpt(node.name), name(arc)));
      }
    }
  }
}

std::string jobs_wait(std::size_t jobs) {
  return jobs == 1 ? "1 job waits" : fmt::format("{} jobs wait", jobs);
}

}  // namespace

std::vector<std::string> find_deadlock(const Simulation& simulation) {
  const bool at_rest = simulation.calendar().empty();
  if (!at_rest && !simulation.layout().has_blocking()) return {};
  Waits waits = waits_for_room(simulation);
  if (!at_rest) keep_hopeless(simulation, waits);

  std::vector<std::string> lines;
  const std::vector<Node>& nodes = simulation.layout().nodes();
  for (const auto& [pair, jobs] : waits) {
    lines.push_back(fmt::format("{} on a server of {} for room at {}", jobs_wait(jobs),
                                excerpt(nodes[pair.first].name), excerpt(nodes[pair.second].name)));
  }
  if (!at_rest) return lines;

  std::map<std::string, std::size_t> reasons;
  for (const Job& job : simulation.jobs()) ++reasons[wait_reason(simulation, job)];
  for (const auto& [reason, jobs] : reasons) {
    if (!reason.empty()) lines.push_back(fmt::format("{} {}", jobs_wait(jobs), reason));
  }
  describe_dead_marking(simulation, lines);
  return lines;
}

}  // namespace simcheck::queueing::detail::engine
