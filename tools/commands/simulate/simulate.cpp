#include <cmath>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/systems/queueing/engine/element.hpp>
#include <simcheck/core/systems/queueing/formats/read.hpp>
#include <simcheck/properties/search/campaign/campaign.hpp>
#include <simcheck/tools/commands/report.hpp>
#include <simcheck/tools/commands/simulate/spread.hpp>
#include <simcheck/tools/commands/simulate/tables.hpp>

namespace simcheck::detail::commands {
namespace {

enum class Conventions : std::uint8_t { file, line, jmt };

double positive_real(const std::string& text, double below = queueing::never) {
  const std::optional<double> number = text::parse_number<double>(text);
  if (number && *number > 0 && *number < below) return *number;
  throw base::UsageError(fmt::format("expected a number above 0{}, found {}",
                                     std::isinf(below) ? "" : fmt::format(" and below {}", below),
                                     text::excerpt(text)));
}

template <class Thing>
std::size_t index_named(const std::vector<Thing>& things, const std::string& name,
                        std::string_view noun) {
  const auto found = std::ranges::find(things, name, &Thing::name);
  if (found == things.end())
    throw base::UsageError(fmt::format("the model has no {} named {}", noun, text::excerpt(name)));
  return static_cast<std::size_t>(found - things.begin());
}

Exit exit_for(queueing::Ending ending) {
  using enum queueing::Ending;
  if (ending == deadlock) return Exit::failed;
  return ending == stalled || ending == job_limit ? Exit::inconclusive : Exit::passed;
}

class SimulateCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    constexpr std::uint64_t most_threads = 1024;
    constexpr std::uint64_t highest_order = 1000;
    queueing::Options& options = report_.options;
    options.seed = campaign::fresh_seed();

    arguments.required("FILE", path_, "A network, in LINE's JSON or JMT's .jsimg");
    arguments.number("--completions", completions_, {1},
                     "The budget of services, in all; by default 200,000");
    arguments.custom(
        "--precision", "SHARE",
        [&options](const std::string& text) { options.precision = positive_real(text, 1); },
        "Run on until each half-width is at most this share of its mean, such as 0.03");
    arguments.number("--max-completions", max_completions_, {1},
                     "Give up on the precision here; by default 100,000,000");
    arguments.choice("--conventions", conventions_,
                     "Whose meanings the features have; by default those of the file's own tool");
    arguments.custom(
        "--until", "TIME",
        [&options](const std::string& text) { options.horizon = positive_real(text); },
        "A transient run to this time, in place of a budget");
    arguments.custom(
        "--slot", "LENGTH",
        [&options](const std::string& text) { options.slot = positive_real(text); },
        "A slotted run: every interval must be a multiple of this");
    arguments.number("--replications", options.replications,
                     {1, queueing::detail::engine::max_replications},
                     "Independent runs; by default 1");
    arguments.number("--seed", options.seed, {}, "By default a fresh one, which is printed");
    arguments.number("--jobs", options.threads, {1, most_threads},
                     "Threads for replications; by default, all cores");
    arguments.flag("--mpi", mpi_, "Share out the replications among the ranks of mpirun");
    arguments.custom(
        "--confidence", "LEVEL",
        [&options](const std::string& text) { options.confidence = positive_real(text, 0.999999); },
        "Of the intervals; by default 0.95");
    arguments.choice("--batches", options.batching,
                     "The batch means of a single run; by default overlapping");
    arguments.number("--max-jobs", options.max_jobs, {1, queueing::detail::max_count},
                     "Stop with more jobs than this in the network; by default 1,000,000");
    arguments.texts("--busy", "NODE", busy_nodes_,
                    "Measure the busy periods of these nodes together; repeatable");
    arguments.text("--busy-class", "CLASS", busy_class_, "Count only this class in them");
    arguments.number("--busy-orders", busy_orders_, {1, highest_order},
                     "Measure them for each order from 1 to this");
    arguments.text("--logs", "DIR", options.log_folder,
                   "Where the model's loggers create their files");
    arguments.text("-o,--output", "OUT.html", page_path_, "Also plot the results, in a new file");
    arguments.flag("--json", json_, "Print JSON alone");
    arguments.flag("--csv", csv_, "Print CSV alone; warnings go to standard error");
  }

  Exit run() override {
    check_usage();
    ranks::Ranks ranks = mpi_ ? ranks::Ranks::join() : ranks::Ranks();
    queueing::Options& options = report_.options;
    // Each rank has drawn a fresh seed of its own.
    options.seed = ranks.sum(ranks.is_first() ? options.seed : 0);
    options.completions = completions_.value_or(options.completions);
    queueing::Network network = queueing::read_network(path_);
    if (conventions_ != Conventions::file) {
      network.conventions = conventions_ == Conventions::jmt ? queueing::Conventions::jmt
                                                             : queueing::Conventions::line;
    }
    options.max_completions = max_completions_.value_or(options.max_completions);
    report_.model = network.name.empty() ? path_ : network.name;
    ask_for_busy_periods(network);
    if (!simulate(ranks, std::move(network))) return Exit::passed;

    if (!page_path_.empty()) codec::write_new_file(page_path_, simulation_page(report_));
    if (json_) {
      print_simulation_json(report_);
    } else if (csv_) {
      print(simulation_csv(report_));
      fmt::print(stderr, "seed {}\n{}", options.seed, simulation_warnings(report_));
    } else {
      print(simulation_table(report_));
    }
    if (options.precision && !report_.results.shortfall.empty()) return Exit::inconclusive;
    return exit_for(report_.results.ending);
  }

 private:
  void check_usage() const {
    const auto exclude = [](bool both, std::string_view one, std::string_view other) {
      if (both)
        throw base::UsageError(fmt::format("{} and {} cannot be used together", one, other));
    };
    if (!page_path_.empty()) require_new_file(page_path_);
    exclude(json_ && csv_, "--json", "--csv");
    exclude(completions_ && report_.options.horizon, "--completions", "--until");
    exclude(report_.options.precision && report_.options.horizon, "--precision", "--until");
    exclude(report_.options.precision && report_.options.replications > 1, "--precision",
            "--replications");
    if (max_completions_ && !report_.options.precision)
      throw base::UsageError("--max-completions needs --precision");
    exclude(mpi_ && !report_.options.log_folder.empty(), "--mpi", "--logs");
    exclude(csv_ && !busy_nodes_.empty(), "--csv", "--busy");
    if (busy_nodes_.empty() && (busy_orders_ || !busy_class_.empty())) {
      throw base::UsageError("--busy-class and --busy-orders need --busy");
    }
  }

  void ask_for_busy_periods(const queueing::Network& network) {
    if (busy_nodes_.empty()) return;
    queueing::BusyPeriod period;
    for (const std::string& name : busy_nodes_) {
      const std::size_t node = index_named(network.nodes, name, "node");
      if (std::ranges::count(period.nodes, node) == 0) period.nodes.push_back(node);
    }
    if (!busy_class_.empty()) period.job_class = index_named(network.classes, busy_class_, "class");
    for (; period.order <= busy_orders_.value_or(1); ++period.order)
      report_.options.busy_periods.push_back(period);
  }

  /// Returns whether this rank has the results.
  bool simulate(ranks::Ranks& ranks, queueing::Network network) {
    const process::Stopwatch stopwatch;
    ProgressLine line;
    queueing::Options options = report_.options;
    options.progress = [&](double done) {
      constexpr double quiet_seconds = 0.5;
      if (!ranks.is_first() || done <= 0 || stopwatch.seconds() < quiet_seconds) return;
      line.show(fmt::format("simulating: {:.0f}%, about {:.0f} s left", 100 * done,
                            stopwatch.seconds() * (1 - done) / done));
    };
    std::optional<queueing::Results> results = base::blaming(path_, [&] {
      return replicate_on(
          ranks, queueing::detail::estimation::Experiment(std::move(network), std::move(options)));
    });
    report_.seconds = stopwatch.seconds();
    if (results) report_.results = std::move(*results);
    return results.has_value();
  }

  std::string path_;
  std::string page_path_;
  std::optional<std::uint64_t> completions_;
  std::optional<std::uint64_t> max_completions_;
  Conventions conventions_ = Conventions::file;
  std::vector<std::string> busy_nodes_;
  std::string busy_class_;
  std::optional<std::size_t> busy_orders_;
  bool mpi_ = false;
  bool json_ = false;
  bool csv_ = false;
  SimulationReport report_;
};

}  // namespace

SIMCHECK_COMMAND(SimulateCommand, "simulate",
                 "Simulate a queueing network, and estimate its means");

}  // namespace simcheck::detail::commands
