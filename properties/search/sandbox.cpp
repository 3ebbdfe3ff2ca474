#include <simcheck/core/kernel/run/trace_recorder.hpp>
#include <simcheck/properties/search/sandbox.hpp>

namespace simcheck::detail::search {

bool needs_fresh_worker(const model::Failure& failure) {
  return is_fatal(failure) || failure.property == model::replay_property;
}

template <class Task>
std::optional<typename Task::Reply> Sandbox::ask(const Task& task) {
  if (!worker_) worker_.emplace(*server_);
  worker_->send(task, patience);
  std::optional<typename Task::Reply> reply = worker_->receive<Task>();
  if (!reply) {
    remains_ = worker_->remains();
    refresh();
  }
  return reply;
}

template <class Task>
run::Outcome Sandbox::ask_for_outcome(const Task& task) {
  std::optional<run::Outcome> outcome = ask(task);
  return std::move(outcome ? *outcome : remains_.value());
}

run::Outcome Sandbox::replay(ReplayRequest request) {
  // A journal slows a run, so it is kept only once a death is likely.
  if (request.record.failure && needs_fresh_worker(*request.record.failure)) {
    refresh();
  } else if (std::optional<run::Outcome> outcome = ask(request)) {
    return std::move(*outcome);
  }
  request.journal = true;
  return ask_for_outcome(request);
}

run::Outcome Sandbox::rerun(const RerunRequest& request) {
  refresh();
  return ask_for_outcome(request);
}

run::Outcome Sandbox::search_around(const run::Record& record) {
  return ask_for_outcome(VaryRequest{record});
}

std::string Sandbox::trace(const run::Record& record, bool with_states) {
  refresh();
  const std::optional<std::string> text = ask(TraceRequest{record, with_states});
  return text ? *text : run::trace_text(record, {});
}

std::optional<shrink::Shrunk> Sandbox::shrink(const ShrinkRequest& request) { return ask(request); }

std::optional<model::Tally> Sandbox::survey(const SurveyRequest& request) { return ask(request); }

}  // namespace simcheck::detail::search
