#include <fmt/compile.h>

#include <array>

#include <simcheck/core/systems/queue/formats.hpp>

namespace simcheck::detail::simlab {
namespace {

/// Formats on the stack, which is several times as fast as formatting into a string.
template <class Format, class... Arguments>
void append_short(std::string& out, const Format& format, const Arguments&... arguments) {
  std::array<char, 256> buffer;  // No caller has more than seven numbers of 20 digits.
  const char* const end = fmt::format_to(buffer.data(), format, arguments...);
  out.append(buffer.data(), static_cast<std::size_t>(end - buffer.data()));
}

void append_config(std::string& out, const Config& config) {
  append_short(out, FMT_COMPILE("config {} {} {}\n"), config.seed, config.min_service,
               config.max_service);
}

void append_ids(std::string& out, std::string_view name, const std::vector<JobId>& ids) {
  append_short(out, FMT_COMPILE("{} {}"), name, ids.size());
  for (const JobId id : ids) append_short(out, FMT_COMPILE(" {}"), id);
  out += '\n';
}

}  // namespace

std::string write_plan(const Plan& plan) {
  std::string out = "SIMLAB_PLAN 1\n";
  append_config(out, plan.config);
  append_short(out, FMT_COMPILE("jobs {}\n"), plan.jobs.size());
  for (const Job& job : plan.jobs) append_short(out, FMT_COMPILE("job {} {}\n"), job.tick, job.id);
  out += "end\n";
  return out;
}

std::string write_record(const Plan& plan, std::string_view result) {
  std::string out = "SIMLAB_RECORD 1\n" + write_plan(plan);
  append_short(out, FMT_COMPILE("result-bytes {}\n"), result.size());
  out += result;
  return out;
}

std::string write_snapshot(const Snapshot& snapshot) {
  std::string out;
  append_snapshot(out, snapshot);
  return out;
}

void append_snapshot(std::string& out, const Snapshot& snapshot) {
  out += "SIMLAB_SNAPSHOT 1\n";
  append_config(out, snapshot.config);
  append_short(out, FMT_COMPILE("clock {}\nrng {}\nnext_sequence {}\nprocessed {}\narrived {}\n"),
               snapshot.clock, snapshot.rng, snapshot.next_sequence, snapshot.processed,
               snapshot.arrived);
  append_ids(out, "registered", snapshot.registered);
  append_ids(out, "waiting", snapshot.waiting);
  append_ids(out, "completed", snapshot.completed);
  if (snapshot.active) {
    append_short(out, FMT_COMPILE("active 1 {} {}\n"), snapshot.active->id,
                 snapshot.active->finish);
  } else {
    out += "active 0\n";
  }
  append_short(out, FMT_COMPILE("events {}\n"), snapshot.events.size());
  for (const Event& event : snapshot.events) {
    const std::string_view kind = event.kind == Event::Kind::arrival ? "arrival" : "completion";
    append_short(out, FMT_COMPILE("event {} {} {} {}\n"), event.tick, kind, event.sequence,
                 event.id);
  }
  out += "end\n";
}

void append_transition(std::string& out, const Transition& transition) {
  const Event& event = transition.event;
  const std::string_view verb = event.kind == Event::Kind::arrival ? "arrive" : "finish";
  append_short(out, FMT_COMPILE("{} {} {}\n"), event.tick, verb, event.id);
  if (const std::optional<Service>& started = transition.started) {
    append_short(out, FMT_COMPILE("{} start {} duration {}\n"), event.tick, started->id,
                 started->finish - event.tick);
  }
}

}  // namespace simcheck::detail::simlab
