#include <unistd.h>

#include <algorithm>
#include <array>

#include <simcheck/properties/explore/distributed/peers.hpp>
#include <simcheck/properties/explore/problem.hpp>
#include <simcheck/properties/explore/stateful/vetting.hpp>
#include <simcheck/properties/explore/stateful/witness.hpp>
#include <simcheck/properties/search/stopwatch.hpp>

namespace simcheck::detail::explore {
namespace {

void refuse_if(bool unsuitable, const char* why) {
  if (unsuitable) throw base::UsageError(why);
}

ExploreOptions settled_options(const explorable::Explorable& model, ExploreOptions options) {
  const bool saves_state = model.create_stepper != nullptr;
  if (options.traversal == Traversal::automatic) {
    options.traversal = saves_state && !options.preemptions ? Traversal::breadth : Traversal::rerun;
  }
  if (options.traversal == Traversal::rerun) {
    refuse_if(options.exact, "--exact is for stored states, and this search stores none");
    refuse_if(options.symmetry, "--symmetry is for stored states, and this search stores none");
    refuse_if(options.partial_order && !model.reports_accesses,
              "--partial-order needs a model that reports what its steps read and write");
    refuse_if(options.partial_order && options.preemptions,
              "--partial-order is unsound with --preemptions: the one order of steps that it keeps "
              "may be the one that exceeds the bound");
  } else {
    refuse_if(!saves_state,
              "this model has no field list, so it can only be explored with --search rerun");
    refuse_if(options.preemptions.has_value(), "--preemptions needs --search rerun");
    refuse_if(options.partial_order && model.catalogue == nullptr,
              "--partial-order needs a model with a catalogue of its actions' footprints");
  }
  if (options.peers != nullptr) {
    refuse_if(options.traversal != Traversal::breadth, "--mpi needs a breadth-first search");
    refuse_if(options.exact,
              "--mpi sends only fingerprints between ranks, so it cannot be --exact");
    refuse_if(options.partial_order,
              "--partial-order must know at once whether a state is new, which with --mpi only "
              "another rank can tell");
  }
  return options;
}

std::size_t ranks_on_this_machine(ranks::Ranks& ranks) {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return static_cast<std::size_t>(std::ranges::count(ranks.all_gather(name.data()), name.data()));
}

ExploreReport search_by_options(Problem& problem) {
  if (problem.options.traversal == Traversal::rerun) return stateless::search_runs(problem);
  stateful::ExactNames names;
  problem.exact_names = &names;
  stateful::vet_field_list(problem);
  if (problem.options.symmetry) stateful::vet_symmetry(problem);
  ExploreReport report = stateful::search_states(problem);
  if (problem.options.traversal == Traversal::depth && report.verdict == search::Verdict::failed &&
      !report.finding) {
    // The path was too long for a record, and a shorter one is very likely.
    problem.options.traversal = Traversal::breadth;
    ExploreReport again = stateful::search_states(problem);
    again.warnings = {report.warnings.front() + ", so it was sought again, breadth first"};
    if (again.finding) report = std::move(again);
  }
  report.reduced = problem.options.symmetry || problem.options.partial_order;
  return report;
}

void judge(ExploreReport& report, const Problem& problem) {
  Evidence& evidence = report.evidence;
  if (report.verdict == search::Verdict::failed) return;
  report.doubts.assign(evidence.doubts.begin(), evidence.doubts.end());
  report.complete = report.doubts.empty();

  for (const auto& [name, count] : evidence.sometimes) {
    if (count > 0) continue;
    auto& notes = problem.options.allow_unreached ? report.warnings : report.doubts;
    notes.push_back(fmt::format("sometimes {} was never reached", name));
  }
  for (const Catalogue::Entry& entry : problem.catalogue.entries()) {
    const std::string name = entry.action.text();
    if (!evidence.actions.contains(name)) report.never_enabled.push_back(name);
  }
  for (const auto& [kind, count] : evidence.faults) {
    if (count == 0) report.never_enabled.push_back(kind);
  }
  report.verdict = report.doubts.empty() ? search::Verdict::passed : search::Verdict::inconclusive;
}

}  // namespace

void Evidence::add(const model::Tally& tally) {
  for (const auto& [name, count] : tally.properties_of(PropertyKind::sometimes)) {
    sometimes[name.text()] += count;
  }
  for (const auto& [kind, count] : tally.faults) faults[kind.text()] += count;
  for (const auto& [name, count] : tally.gave_up) {
    if (count > 0) doubts.insert(fmt::format("the property {} could not be decided", name.text()));
  }
}

void Evidence::add(const Evidence& other) {
  for (const auto& [name, count] : other.sometimes) sometimes[name] += count;
  for (const auto& [kind, count] : other.faults) faults[kind] += count;
  actions.insert(other.actions.begin(), other.actions.end());
  doubts.insert(other.doubts.begin(), other.doubts.end());
}

std::string depth_doubt(const Problem& problem) {
  const std::optional<std::uint64_t> asked = problem.options.max_depth;
  if (asked && (*asked <= problem.max_steps || problem.options.traversal == Traversal::depth)) {
    return fmt::format("there is more beyond --max-depth {}", *asked);
  }
  return fmt::format("there is more beyond the model's max_steps, {}", problem.max_steps);
}

ExploreReport explore(const search::Model& model, const run::Setup& setup,
                      const ExploreOptions& options) {
  const search::Stopwatch stopwatch;
  // A scripted fault is one of many orders; what is left is the budget to take it at any time.
  Problem problem{&model,
                  {setup.model, setup.bug, model.type->drop_script(setup.plan)},
                  settled_options(model.explorable, options)};
  if (options.peers != nullptr) problem.neighbours = ranks_on_this_machine(*options.peers);

  model::Tally tally;
  std::optional<run::Run> start(std::in_place, *model.type, problem.setup,
                                run::RunOptions{.listing = true, .tally = &tally});
  start->start();
  ExploreReport report;
  if (start->failure()) {
    run::Record record = start->take_record();
    start.reset();
    report.verdict = search::Verdict::failed;
    report.states = 1;
    report.shortest = true;
    report.finding = stateful::confirm(*model.type, std::move(record));
  } else {
    model::Instance& instance = *start->instance();
    problem.max_steps = instance.max_steps();
    if (model.explorable.catalogue != nullptr)
      model.explorable.catalogue(instance, problem.catalogue);
    start.reset();  // A model that wraps a library may allow only one of itself at a time.
    report = search_by_options(problem);
    report.evidence.add(tally);
  }
  report.traversal = problem.options.traversal;
  judge(report, problem);
  report.seconds = stopwatch.seconds();
  if (report.finding) report.finding->seconds_to_find = report.seconds;
  return report;
}

}  // namespace simcheck::detail::explore
