#include <algorithm>
#include <cstdio>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/fields/scanner.hpp>
#include <simcheck/core/kernel/run/trace_recorder.hpp>
#include <simcheck/properties/search/journal.hpp>
#include <simcheck/properties/search/requests.hpp>
#include <simcheck/properties/search/runs.hpp>
#include <simcheck/properties/search/service.hpp>
#include <simcheck/properties/search/stopwatch.hpp>

namespace simcheck::detail::search {
namespace {

const model::ModelType& type_of(const run::Record& record) {
  return *model_named(record.setup.model).type;
}

run::Outcome without_passing_steps(run::Outcome outcome) {
  if (!outcome.record.failure) outcome.record.steps.clear();
  return outcome;
}

class Service {
 public:
  explicit Service(const Link& link) : vitals_(&link.vitals()), journal_(link.journal) {}

  BatchRequest::Reply operator()(const BatchRequest& batch) {
    const Runs runs(batch.recipe);
    BatchRequest::Reply reply;
    for (std::uint64_t i = 0; i < batch.count && !reply.failure && !vitals_->stop; ++i) {
      const std::uint64_t number = batch.first + (i * batch.stride);
      vitals_->run.store(number, std::memory_order_relaxed);
      std::optional<model::Failure> failure =
          runs.perform(number, reply.totals, vitals_->heartbeat);
      if (batch.leaks == LeakCheck::each_run && heap_has_grown()) die_if_leaking();
      const auto is_like = [&](const model::Failure& seen) { return seen.is_like(*failure); };
      if (failure && std::ranges::none_of(batch.seen, is_like)) reply.failure = std::move(failure);
    }
    if (batch.leaks == LeakCheck::afterwards) die_if_leaking();
    return reply;
  }

  run::Outcome operator()(const RerunRequest& rerun) {
    const Runs runs(rerun.recipe);
    const Genome genome = Genome::from_bytes(rerun.input.value_or(""));
    journal_.begin(runs.setup(rerun.input ? genome.plan : rerun.run));
    run::Outcome outcome =
        rerun.input ? runs.follow(genome, options(true)) : runs.record(rerun.run, options(true));
    if (rerun.leaks) die_if_leaking();
    return without_passing_steps(std::move(outcome));
  }

  run::Outcome operator()(const ReplayRequest& request) {
    const run::Record& record = request.record;
    if (request.journal) journal_.begin(record.setup);
    run::RunOptions limited = options(request.journal);
    limited.max_steps = request.max_steps;
    run::Outcome outcome = replay_for_failure(type_of(record), record, std::move(limited));
    if (record.failure && record.failure->property == leak_property) die_if_leaking();
    return request.keep_passing_steps ? outcome : without_passing_steps(std::move(outcome));
  }

  run::Outcome operator()(const VaryRequest& request) {
    journal_.begin(request.record.setup);
    return without_passing_steps(
        search_around(type_of(request.record), request.record, options(true)));
  }

  shrink::Shrunk operator()(const ShrinkRequest& request) {
    const Model& model = model_named(request.record.setup.model);
    const shrink::Runner run =
        validating(*model.type, [&](const run::Record& candidate, auto max_steps) {
          run::RunOptions limited = options(false);
          limited.max_steps = max_steps;
          return replay_for_failure(*model.type, candidate, std::move(limited)).record;
        });
    const Stopwatch watch;
    return shrink::shrink(request.record, Plans(model, request.settings).shape(), run, [&] {
      model::beat(vitals_->heartbeat);
      return vitals_->stop || watch.seconds() > request.seconds;
    });
  }

  std::string operator()(const TraceRequest& request) {
    const run::Record& record = request.record;
    run::TraceRecorder recorder(request.with_states);
    run::RunOptions watched = recorder.options();
    watched.heartbeat = &vitals_->heartbeat;
    // A step that kills the worker can tell nothing, but those before it can.
    const bool fatal = record.failure && is_fatal(*record.failure);
    watched.max_steps = record.steps.size() - (fatal && !record.steps.empty() ? 1 : 0);
    replay(type_of(record), record, std::move(watched));
    return run::trace_text(record, recorder.step_traces());
  }

  model::Tally operator()(const SurveyRequest& survey) {
    constexpr std::uint64_t most_runs = 100;
    constexpr std::uint64_t most_events = 50'000;
    Totals totals;
    if (survey.record) {
      replay(type_of(*survey.record), *survey.record,
             {.listing = true, .tally = &totals.tally, .heartbeat = &vitals_->heartbeat});
    }
    const Runs runs(survey.recipe);
    while (totals.runs < most_runs && totals.events < most_events) {
      // The largest plans first, since they state the most.
      const auto failure = runs.perform(most_runs - totals.runs, totals, vitals_->heartbeat, true);
      if (failure)
        totals.tally.properties_of(PropertyKind::always)[Word::intern(failure->property)];
    }
    return totals.tally;
  }

 private:
  run::RunOptions options(bool journalled) {
    run::RunOptions result{.heartbeat = &vitals_->heartbeat};
    if (journalled) result.watchers.push_back(&journal_);
    return result;
  }

  Vitals* vitals_;
  Journal journal_;
};

Value answer(Service& service, const std::string& message) {
  Value reply = Value::object();
  try {
    Request request;
    from_value(fields::parse_value(message), request);
    std::visit([&](const auto& task) { reply.add(reply_key, to_value(service(task))); }, request);
  } catch (const base::UsageError& error) {
    reply.add(usage_error_key, Value::atom(error.what()));
  } catch (...) {
    reply.add(error_key, Value::atom(model::current_exception_failure().message));
  }
  return reply;
}

}  // namespace

void serve(const Link& link) {
  Service service(link);
  while (const std::optional<std::string> message = link.channel.receive()) {
    const std::string reply = fields::to_text(answer(service, *message));
    // Only a dying worker's output is ever read.
    std::fflush(stdout);
    link.output.resize(0);
    link.channel.send(reply);
  }
}

}  // namespace simcheck::detail::search
