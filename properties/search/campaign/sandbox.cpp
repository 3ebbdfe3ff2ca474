#include <algorithm>
#include <utility>

#include <simcheck/core/kernel/run/trace_recorder.hpp>
#include <simcheck/properties/search/campaign/sandbox.hpp>
#include <simcheck/properties/search/registry/registry.hpp>

namespace simcheck::detail::campaign {

process::Timeout timeout_for(const model::ModelType& type, std::optional<double> seconds) {
  return {seconds.value_or(std::max(type.hang_seconds, process::Timeout().seconds))};
}

bool needs_fresh_worker(const model::Failure& failure) {
  return process::is_fatal(failure) || failure.property == model::replay_property;
}

process::Worker& Sandbox::worker() { return worker_ ? *worker_ : worker_.emplace(*server_); }

void Sandbox::take_stock(bool replied) {
  timeout.slowest_step = worker().timeout().slowest_step;
  if (replied) return;
  hangs_ += worker().has_hung() ? 1 : 0;
  remains_ = worker().remains();
  refresh();
}

std::optional<run::Outcome> Sandbox::try_replay(const ReplayRequest& request) {
  if (registry::model_named(request.record.setup.model).type->isolated) refresh();
  std::optional<ReplayRequest::Reply> reply = ask(request);
  doubts_ = reply ? std::move(reply->doubts) : std::vector<std::string>();
  if (reply) return std::move(reply->outcome);
  return request.journal ? std::move(remains_) : std::nullopt;
}

run::Outcome Sandbox::replay(ReplayRequest request) {
  // A journal slows a run, so it is kept only once a death is likely.
  request.journal = request.record.failure && needs_fresh_worker(*request.record.failure);
  if (request.journal) refresh();
  const std::uint64_t earlier_hangs = hangs_;
  if (std::optional<run::Outcome> outcome = try_replay(request)) return std::move(*outcome);

  // If it hung, that has just been waited for in full, and the steps before it have been timed.
  const bool was_hurried =
      std::exchange(timeout.hurried, timeout.hurried || hangs_ > earlier_hangs);
  request.journal = true;
  run::Outcome outcome = try_replay(request).value();
  timeout.hurried = was_hurried;
  return outcome;
}

std::string Sandbox::trace(const run::Record& record, bool with_states) {
  // A step that kills the worker can tell nothing, but those before it can.
  const bool was_hurried = std::exchange(timeout.hurried, has_hung());
  std::optional<std::string> text;
  for (const bool without_last_step : {false, true}) {
    refresh();
    if (!text) text = ask(TraceRequest{record, with_states, without_last_step});
  }
  timeout.hurried = was_hurried;
  return text ? *text : run::trace_text(record, {});
}

}  // namespace simcheck::detail::campaign
