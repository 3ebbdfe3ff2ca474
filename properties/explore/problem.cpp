#include <fmt/format.h>

#include <simcheck/core/kernel/run/trace_recorder.hpp>
#include <simcheck/properties/explore/problem.hpp>
#include <simcheck/properties/search/process/crash.hpp>

namespace simcheck::detail::explore {

void Problem::start(run::Run& run, std::size_t which) const {
  std::set<std::string> doubts;  // They were noted when the starts were listed.
  EveryChoice choices(doubts);
  choices.set(starts.at(which));
  run.start(&choices);
}

std::string depth_doubt(const Problem& problem) {
  const std::optional<std::uint64_t> asked = problem.options.max_depth;
  if (asked && (*asked <= problem.max_steps || problem.options.traversal == Traversal::depth)) {
    return fmt::format("there is more beyond --max-depth {}", *asked);
  }
  return fmt::format("there is more beyond the model's max_steps, {}", problem.max_steps);
}

verdict::Finding confirm(const Problem& problem, run::Record record) {
  if (process::is_fatal(record.failure.value())) {
    const std::size_t events = record.steps.size();
    return {.record = std::move(record), .original_events = events};
  }
  run::TraceRecorder recorder;
  run::Outcome outcome = run::replay(problem.type(), record,
                                     problem.monitor().next_run(problem.setup, recorder.options()));
  const std::optional<model::Failure>& failure = outcome.record.failure;
  verdict::Finding finding;
  finding.nondeterministic = !failure || !failure->is_like(record.failure.value());
  finding.record = std::move(finding.nondeterministic ? record : outcome.record);
  finding.original_events = finding.events();
  finding.trace =
      run::trace_text(finding.record, finding.nondeterministic ? std::vector<run::StepTrace>()
                                                               : recorder.step_traces());
  return finding;
}

}  // namespace simcheck::detail::explore
