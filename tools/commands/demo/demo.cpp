#include <fmt/format.h>

#include <simcheck/properties/search/registry/plans.hpp>
#include <simcheck/tools/commands/run_report.hpp>

namespace simcheck::detail::commands {
namespace {

enum class Scenario : std::uint8_t { normal, crash, partition };

struct Performance {
  RunReport report;
  Value nodes;  // Each one's final state, under its name.
  bool ended = false;
};

/// The leader of the highest term or, before there is any, the first node.
std::string leader_among(const Value& nodes) {
  std::string leader = "n1";
  std::uint64_t highest = 0;
  for (const Value& node : nodes.items) {
    const Value* role = node.find("role");
    const Value* ballot = node.find("ballot");
    if (role == nullptr || ballot == nullptr || role->text != "leader") continue;
    const std::uint64_t term =
        text::parse_number<std::uint64_t>(ballot->find("term")->text).value_or(0);
    if (term > highest) leader = node.key;
    highest = std::max(highest, term);
  }
  return leader;
}

class DemoCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.choice("--scenario", scenario_,
                     "Whether the leader crashes or is cut off, for the middle third of the run");
    arguments.number("--seed", seed_, {}, "Decides latencies and timeouts; default 1");
    arguments.number("--nodes", nodes_, {1, 1000}, "Default 3");
    arguments.number("--ticks", ticks_, {1, 1'000'000'000}, "The length of the run; default 600");
    output_.declare(arguments);
  }

  Exit run() override {
    if (scenario_ == Scenario::partition && nodes_ < 2) {
      throw base::UsageError("--scenario partition needs at least 2 nodes");
    }
    const Performance performance = perform(ticks_, script(), output_);
    const RunReport& report = performance.report;
    verdict::Verdict verdict =
        performance.ended ? verdict::Verdict::passed : verdict::Verdict::inconclusive;
    if (report.summary.failure) verdict = verdict::Verdict::failed;
    if (output_.json) {
      Json json = report.json();
      json["verdict"] = verdict::name_of(verdict);
      json["seed"] = seed_;
      json["nodes"] = json_of(performance.nodes);
      print_json(json);
    } else {
      print(report.text() + "\nfinal state:\n");
      for (const Value& node : performance.nodes.items) {
        print(fmt::format("  {} {}\n", node.key, text::to_text(node)));
      }
      if (verdict == verdict::Verdict::inconclusive)
        print(fmt::format("cut off at {} steps\n", max_steps));
    }
    return exit_of(verdict);
  }

 private:
  static constexpr std::uint64_t max_steps = 1'000'000;

  /// A rehearsal with the same seed shows who will be leading when the fault strikes.
  [[nodiscard]] std::string script() const {
    if (scenario_ == Scenario::normal) return "[]";
    const Ticks start = ticks_ / 3;
    const std::string leader =
        leader_among(perform(std::max<Ticks>(start - 1, 0), "[]", {.no_trace = true}).nodes);
    return scenario_ == Scenario::crash
               ? fmt::format(
                     "[{{at={} fault=crash nodes=[{}]}} {{at={} fault=restart nodes=[{}]}}]", start,
                     leader, 2 * start, leader)
               : fmt::format("[{{at={} fault=partition nodes=[{}]}} {{at={} fault=heal}}]", start,
                             leader, 2 * start);
  }

  [[nodiscard]] Performance perform(Ticks horizon, const std::string& script,
                                    const Output& output) const {
    const registry::Model& model = registry::model_named("election");
    const registry::Plans plans(
        model, {fmt::format("nodes={}", nodes_), fmt::format("horizon={}", horizon),
                fmt::format("max_steps={}", max_steps), "script=" + script, "timing=bounded",
                "settle=0", "faults.crashes=0", "faults.pauses=0", "faults.partitions=0",
                "faults.cuts=0", "faults.drops=0", "faults.duplicates=0", "faults.disk.crashes=0"});
    const process::Stopwatch stopwatch;
    run::TraceRecorder recorder;
    model::Tally tally;
    run::RunOptions options =
        output.no_trace ? run::RunOptions{.recording = false} : recorder.options();
    options.tally = &tally;
    Scheduler scheduler(seed_);
    run::Run run(*model.type, {model.name, {}, plans.standard()}, options);
    run.start(&scheduler);
    while (run.can_step()) run.step_at_random(scheduler);

    Value nodes = run.instance()->view();
    std::erase_if(nodes.items, [](const Value& part) { return part.key == "system"; });
    const run::Outcome outcome = run::outcome_of(run);
    RunReport report = RunReport::of(outcome, recorder, tally, output);
    report.seconds = stopwatch.seconds();
    return {std::move(report), std::move(nodes), outcome.ended};
  }

  Scenario scenario_ = Scenario::normal;
  std::uint64_t seed_ = 1;
  std::uint32_t nodes_ = 3;
  Ticks ticks_ = 600;
  Output output_;
};

}  // namespace

SIMCHECK_COMMAND(DemoCommand, "demo", "Shows a leader election, step by step");

}  // namespace simcheck::detail::commands
