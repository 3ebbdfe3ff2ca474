#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/explore/problem.hpp>
#include <simcheck/properties/ranks/ranks.hpp>

namespace simcheck::detail::explore {
namespace {

void refuse_if(bool unsuitable, const char* why) {
  if (unsuitable) throw base::UsageError(why);
}

void check_stateless_options(const explorable::Explorable& model, const ExploreOptions& options) {
  refuse_if(options.exact, "--exact is for stored states, and this search stores none");
  refuse_if(options.symmetry, "--symmetry is for stored states, and this search stores none");
  refuse_if(options.partial_order && !model.reports_accesses,
            "--partial-order needs a model that reports what its steps read and write");
  refuse_if(options.partial_order && (options.preemptions || model.within_bounds != nullptr),
            "--partial-order is unsound with --preemptions or `within_search_bounds`: the one "
            "order of steps "
            "that it keeps may be the one that exceeds the bound");
}

void check_stateful_options(const explorable::Explorable& model, const ExploreOptions& options) {
  refuse_if(model.create_stepper == nullptr,
            "this model has no field list, so it can only be explored with --search rerun");
  refuse_if(options.preemptions.has_value(), "--preemptions needs --search rerun");
  if (!options.partial_order) return;
  if (model.create_own_stepper != nullptr) {
    refuse_if(options.symmetry, "a cluster can have --partial-order or --symmetry, but not both");
    return;
  }
  refuse_if(
      model.catalogue == nullptr,
      "--partial-order needs a cluster, or a model with a catalogue of its actions' footprints");
  refuse_if(model.within_bounds != nullptr,
            "--partial-order is unsound with `within_search_bounds`: the one order of steps that "
            "it keeps "
            "may be the one that leaves the bounds");
}

void check_options(const registry::Model& model, const ExploreOptions& options) {
  refuse_if(
      model.type->isolated,
      "each run of this model needs a process of its own, so it cannot be explored; use `check`");
  if (options.traversal == Traversal::rerun) {
    check_stateless_options(model.explorable, options);
  } else {
    check_stateful_options(model.explorable, options);
  }
  if (options.peers == nullptr) return;
  refuse_if(options.traversal != Traversal::breadth, "--mpi needs a breadth-first search");
  refuse_if(options.exact, "--mpi sends only fingerprints between ranks, so it cannot be --exact");
  refuse_if(options.partial_order,
            "--partial-order must know at once whether a state is new, which with --mpi only "
            "another rank can tell");
}

std::size_t ranks_on_this_machine(ranks::Ranks& ranks) {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return static_cast<std::size_t>(std::ranges::count(ranks.all_gather(name.data()), name.data()));
}

/// Starts the model with every outcome of its start's choices, and notes in the problem those that
/// lead to a state. Returns the record of the first that fails, if any does.
std::optional<run::Record> list_starts(Problem& problem, Evidence& evidence) {
  EveryChoice choices(evidence.doubts);
  do {
    run::Run run(
        problem.type(), problem.setup,
        problem.monitor().next_run(problem.setup, {.listing = true, .tally = &evidence.tally}));
    run.start(&choices);
    if (run.failure()) return run.take_record();
    if (run.rejected()) continue;
    evidence.read_clock = evidence.read_clock || run.last_result().read_clock;
    problem.max_steps = std::max(problem.max_steps, run.instance()->max_steps());
    if (problem.starts.empty() && problem.explorable().catalogue != nullptr) {
      problem.explorable().catalogue(*run.instance(), problem.catalogue);
    }
    problem.starts.push_back(choices.outcome());
  } while (choices.advance());
  problem.unstated = evidence.tally.never_stated(PropertyKind::always);
  for (const Word name : evidence.tally.never_stated(PropertyKind::at_end))
    problem.unstated.push_back(name);
  return std::nullopt;
}

ExploreReport search(Problem& problem) {
  Evidence at_start;
  ExploreReport report;
  if (std::optional<run::Record> record = list_starts(problem, at_start)) {
    report.verdict = verdict::Verdict::failed;
    report.states = 1;
    report.shortest = true;
    report.finding = confirm(problem, std::move(*record));
  } else if (!problem.starts.empty()) {
    report = problem.options.traversal == Traversal::rerun ? stateless::search_runs(problem)
                                                           : stateful::search_states(problem);
  }
  report.evidence.add(at_start);
  return report;
}

/// Adds the doubts that only the evidence as a whole can show.
void complete_doubts(Evidence& evidence) {
  if (evidence.read_clock && evidence.asynchronous) {
    evidence.doubts.insert(
        "the model reads a clock, and in the asynchronous envelope not every time is tried");
  }
}

ExploreReport::Counted by_name(const model::Counts& counts) {
  ExploreReport::Counted counted;
  for (const auto& [name, count] : counts) counted[name.text()] = count;
  return counted;
}

void note_never_enabled(ExploreReport& report, const Catalogue& catalogue) {
  for (const Catalogue::Entry& entry : catalogue.entries()) {
    const std::string name = entry.action.text();
    if (!report.evidence.actions.contains(name)) report.never_enabled.push_back(name);
  }
  for (const auto& [kind, count] : report.faults) {
    if (count == 0) report.never_enabled.push_back(kind);
  }
}

void judge(ExploreReport& report, const Problem& problem) {
  Evidence& evidence = report.evidence;
  report.faults = by_name(evidence.tally.faults);
  report.sometimes = by_name(evidence.tally.properties_of(PropertyKind::sometimes));
  if (report.verdict == verdict::Verdict::failed) return;

  complete_doubts(evidence);
  report.complete = evidence.doubts.empty() && evidence.out_of_bounds == 0;
  note_never_enabled(report, problem.catalogue);
  verdict::Coverage coverage{.unit = "state",
                             .checked = report.states,
                             .steps = report.transitions,
                             .real_threads = problem.monitor().model_started_threads(),
                             .states_properties = !problem.model->has_expectations,
                             .tally = evidence.tally,
                             .doubts = {evidence.doubts.begin(), evidence.doubts.end()},
                             .warnings = report.warnings};
  if (problem.type().judges_end && evidence.endings == 0 && evidence.doubts.empty()) {
    coverage.doubts.emplace_back("no run can end, so what must hold at the end was never checked");
  }
  verdict::Assessment assessment = verdict::judge(coverage, {problem.options.allow_unreached});
  report.verdict = assessment.verdict;
  report.doubts = std::move(assessment.doubts);
  report.warnings = std::move(assessment.warnings);
  report.assumptions.insert(report.assumptions.end(), assessment.assumptions.begin(),
                            assessment.assumptions.end());
  // A tally has its names in the order in which some thread met them.
  for (auto* lines : {&report.doubts, &report.warnings, &report.assumptions})
    std::ranges::sort(*lines);
}

}  // namespace

void Evidence::add(const Evidence& other) {
  tally.add(other.tally);
  actions.insert(other.actions.begin(), other.actions.end());
  doubts.insert(other.doubts.begin(), other.doubts.end());
  endings += other.endings;
  out_of_bounds += other.out_of_bounds;
  read_clock = read_clock || other.read_clock;
  asynchronous = asynchronous || other.asynchronous;
}

Traversal traversal_for(const registry::Model& model, const ExploreOptions& options) {
  if (options.traversal != Traversal::automatic) return options.traversal;
  const bool saves_state = model.explorable.create_stepper != nullptr;
  return saves_state && !options.preemptions ? Traversal::breadth : Traversal::rerun;
}

ExploreReport explore(const registry::Model& model, const run::Setup& setup,
                      const ExploreOptions& options) {
  Problem problem{&model, setup, options};
  // A scripted fault is one of many orders; what is left is the budget to take it at any time.
  problem.setup.plan = model.type->drop_script(setup.plan);
  problem.options.traversal = traversal_for(model, options);
  check_options(model, problem.options);
  Monitor unwatched;
  if (options.monitor == nullptr) problem.options.monitor = &unwatched;
  if (options.peers != nullptr) problem.neighbours = ranks_on_this_machine(*options.peers);

  ExploreReport report = search(problem);
  report.traversal = problem.options.traversal;
  judge(report, problem);
  report.seconds = problem.stopwatch.seconds();
  if (report.finding) report.finding->seconds_to_find = report.seconds;
  return report;
}

}  // namespace simcheck::detail::explore
