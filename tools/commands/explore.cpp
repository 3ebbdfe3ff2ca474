#include <fmt/ranges.h>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/explore/supervisor.hpp>
#include <simcheck/properties/search/campaign/investigation.hpp>
#include <simcheck/properties/search/corpus/corpus.hpp>
#include <simcheck/properties/search/process/crash.hpp>
#include <simcheck/properties/search/process/fork_server.hpp>
#include <simcheck/properties/search/process/interrupt.hpp>
#include <simcheck/properties/search/registry/plans.hpp>
#include <simcheck/tools/commands/report.hpp>
#include <simcheck/tools/commands/sizes.hpp>

namespace simcheck::detail::commands {
namespace {

std::string progress_text(const explore::Progress& progress) {
  return fmt::format("{} states, {:.0f} a second, depth {}, frontier {}", progress.states,
                     static_cast<double>(progress.states) / progress.seconds, progress.depth,
                     progress.frontier);
}

std::string_view traversal_name(explore::Traversal traversal) {
  return fields::enumerator_names<explore::Traversal>()[static_cast<std::size_t>(traversal)];
}

std::string method_text(const explore::ExploreReport& report,
                        const explore::ExploreOptions& options) {
  if (report.traversal == explore::Traversal::rerun) {
    return fmt::format("{} runs, {} partial-order reduction", report.runs,
                       report.reduced ? "with" : "without");
  }
  std::string text = fmt::format("{} first", traversal_name(report.traversal));
  if (options.symmetry) text += ", up to symmetry";
  if (report.absolute_time) text += ", with absolute times, since the model reads the clock";
  if (options.partial_order && report.reduced) text += ", with partial-order reduction";
  if (options.exact) return text + ", on whole states";
  if (!report.collision_odds) return text;
  return text + fmt::format("; the odds that two states shared a fingerprint are {:.1e}",
                            *report.collision_odds);
}

std::string exploration_text(const std::string& model, const explore::ExploreReport& report,
                             const explore::ExploreOptions& options, const Output& output) {
  std::string text =
      report.finding ? verdict::describe(*report.finding, output.wording()) + '\n' : "";
  const std::uint64_t out_of_bounds = report.evidence.out_of_bounds;
  const bool is_bounded = out_of_bounds > 0 && !report.finding;
  text += fmt::format("{}: {}{} after {}{} states and {} transitions, to depth {}, in {:.2f} s\n",
                      text::printable(model), verdict::name_of(report.verdict),
                      is_bounded ? " within its bounds" : "", report.complete ? "all " : "",
                      report.states, report.transitions, report.depth, report.seconds);
  const auto add_line = [&text](std::string_view label, const std::string& line) {
    text += verdict::summary_line(label, line);
  };
  const auto met = [](const explore::ExploreReport::Counted& counts) {
    std::vector<std::string> names;
    for (const auto& [name, count] : counts) {
      if (count > 0) names.push_back(name);
    }
    return fmt::to_string(fmt::join(names, ", "));
  };
  add_line("search", method_text(report, options));
  if (report.shortest) add_line("shortest", "nothing fails in fewer steps");
  if (is_bounded) {
    add_line("bounds",
             fmt::format("the search did not go on from {} where `within_search_bounds` is false",
                         verdict::counted(out_of_bounds, "state")));
  }
  add_line("faults", met(report.faults));
  add_line("reached", met(report.sometimes));
  add_line(report.complete ? "never enabled" : "not enabled so far",
           fmt::to_string(fmt::join(report.never_enabled, ", ")));
  if (report.verdict == verdict::Verdict::inconclusive && report.frontier > 0) {
    add_line("frontier", fmt::format("{} states were left to expand", report.frontier));
  }
  for (const std::string& assumption : report.assumptions) add_line("assumed", assumption);
  for (const std::string& warning : report.warnings) add_line("warning", warning);
  for (const std::string& doubt : report.doubts) add_line("inconclusive", doubt);
  return text;
}

Json exploration_json(const std::string& model, const explore::ExploreReport& report,
                      const Output& output) {
  Json json;
  json["model"] = model;
  json["verdict"] = verdict::name_of(report.verdict);
  json["complete"] = report.complete;
  json["states"] = report.states;
  json["transitions"] = report.transitions;
  json["depth"] = report.depth;
  json["seconds"] = report.seconds;
  json["failures"] = Json::array();
  if (report.finding) json["failures"].push_back(json_of(*report.finding, output));
  json["shortest"] = report.shortest;
  json["search"] = traversal_name(report.traversal);
  json["reduced"] = report.reduced;
  json["frontier"] = report.frontier;
  if (report.traversal == explore::Traversal::rerun) json["runs"] = report.runs;
  if (report.collision_odds) json["collision_odds"] = *report.collision_odds;
  json["out_of_bounds"] = report.evidence.out_of_bounds;
  json["absolute_time"] = report.absolute_time;
  json["faults"] = report.faults;
  json["sometimes"] = report.sometimes;
  json["never_enabled"] = report.never_enabled;
  add_assessment(json, {report.verdict, report.doubts, report.warnings, report.assumptions});
  return json;
}

class ExploreCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    constexpr std::uint64_t most_jobs = 1024;
    arguments.required("MODEL", name_, "The model to explore");
    arguments.texts("--set", "KEY=VALUE", settings_, "Fix a parameter; repeatable");
    arguments.text("--bug", "NAME", bug_, "Switch on a planted bug");
    arguments.choice("--search", options_.traversal,
                     "By default breadth first, or rerun for a model that saves no state");
    arguments.number("--jobs", options_.jobs, {1, most_jobs}, "Threads; by default, all cores");
    arguments.flag("--exact", options_.exact, "Keep whole states, not fingerprints");
    arguments.flag("--symmetry", options_.symmetry, "Count states alike up to renaming of nodes");
    arguments.flag(
        "--partial-order", options_.partial_order,
        "Skip orders of steps that cannot matter, in a cluster or by a catalogue's footprints");
    arguments.flag("--every-order", every_order_, "Rerun without partial-order reduction");
    arguments.number("--preemptions", options_.preemptions, {}, "Rerun with at most this many");
    arguments.number("--max-states", options_.max_states, {1}, "Stop after this many states");
    arguments.number("--max-depth", options_.max_depth, {}, "Go at most this many steps deep");
    arguments.seconds("--time", options_.seconds, "Stop after this long");
    arguments.custom(
        "--memory", "SIZE", [this](const std::string& text) { options_.memory = parse_size(text); },
        "Stop before a process takes more, as in 512M or 4G");
    arguments.flag("--allow-unreached", options_.allow_unreached,
                   "Make an unreached `sometimes` a warning");
    arguments.flag("--mpi", mpi_, "Share the states among the ranks of mpirun");
    arguments.text("--corpus", "DIR", corpus_,
                   "Keep records under DIR/records/MODEL; by default, corpus");
    arguments.flag("--no-shrink", no_shrink_,
                   "Keep a failure that may not be shortest as it was found");
    arguments.seconds("--shrink-time", shrink_seconds_, "Shrink a failure for at most this long");
    hang_time_.declare(arguments);
    output_.declare(arguments);
    junit_.declare(arguments);
  }

  Exit run() override {
    if (every_order_ && options_.partial_order) {
      throw base::UsageError("--every-order and --partial-order contradict each other");
    }
    const registry::Model& model = registry::model_named(name_);
    const run::Setup setup{model.name, registry::bug_named(model, bug_),
                           registry::Plans(model, settings_).standard()};
    junit_.require_new();
    process::ForkServer server;
    process::catch_interrupts();

    explore::SupervisedReport result = search(model, setup);
    if (result.rank != 0) return Exit::passed;
    explore::ExploreReport& report = result.report;
    if (report.finding) {
      finish(*report.finding, report, server);
      corpus::keep(*report.finding, corpus_, report.warnings);
    }

    const std::string text = exploration_text(model.name, report, options_, output_);
    Json json = exploration_json(model.name, report, output_);
    if (mpi_)
      json["mpi"] = {{"ranks", result.ranks},
                     {"bytes", result.bytes_sent},
                     {"messages", result.messages_sent}};
    output_.json ? print_json(json) : print(text);

    const std::string reason = report.finding ? report.finding->failure().property
                                              : fmt::to_string(fmt::join(report.doubts, "; "));
    junit_.add({"explore", model.name, report.verdict, report.seconds, reason, text});
    junit_.write();
    return exit_of(report.verdict);
  }

 private:
  explore::SupervisedReport search(const registry::Model& model, const run::Setup& setup) {
    ProgressLine line;
    explore::ExploreOptions options = options_;
    options.dynamic_reduction = !every_order_;
    options.progress = [&line](const explore::Progress& progress) {
      line.show(progress_text(progress));
    };
    return explore::explore_in_worker(
        model, setup, options, {campaign::timeout_for(*model.type, hang_time_.seconds), mpi_});
  }

  /// Confirms a finding in a new process, and shrinks it unless it is known to be shortest.
  void finish(verdict::Finding& finding, const explore::ExploreReport& report,
              process::ForkServer& server) const {
    if (finding.nondeterministic) return;
    campaign::Sandbox sandbox(
        server, campaign::timeout_for(*registry::model_named(name_).type, hang_time_.seconds));
    run::Record record = finding.record;
    if (record.failure->property == process::crash_property) {
      // A rank of MPI only knows that there was some fatal signal.
      const std::optional<model::Failure> named = sandbox.replay({record}).record.failure;
      if (named) record.failure = named;
    }
    campaign::InvestigationOptions options{.settings = settings_,
                                           .shrink = !report.shortest && !no_shrink_};
    options.shrink_seconds = shrink_seconds_.value_or(options.shrink_seconds);
    verdict::Finding better = campaign::investigate(sandbox, record, options).finding;
    better.minimal = better.minimal || report.shortest;
    better.original_events = finding.original_events;
    better.seconds_to_find = finding.seconds_to_find;
    finding = std::move(better);
  }

  std::string name_;
  std::string bug_;
  std::vector<std::string> settings_;
  std::string corpus_ = "corpus";
  explore::ExploreOptions options_;
  bool every_order_ = false;
  bool mpi_ = false;
  bool no_shrink_ = false;
  std::optional<double> shrink_seconds_;
  HangTime hang_time_;
  Output output_;
  JunitFile junit_;
};

SIMCHECK_COMMAND(ExploreCommand, "explore",
                 "Visit every state of a model, and keep the shortest failure");

}  // namespace
}  // namespace simcheck::detail::commands
