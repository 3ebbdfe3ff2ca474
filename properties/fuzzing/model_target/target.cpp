// The libFuzzer target that runs any registered model.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <unordered_map>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/text/scanner.hpp>
#include <simcheck/properties/fuzzing/fuzzer.hpp>
#include <simcheck/properties/fuzzing/genome_run.hpp>
#include <simcheck/properties/fuzzing/guidance.hpp>
#include <simcheck/properties/search/campaign/runs.hpp>
#include <simcheck/properties/search/campaign/summary.hpp>
#include <simcheck/properties/search/gtest/host.hpp>
#include <simcheck/properties/search/verdict/known.hpp>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace simcheck::detail::fuzzing {
namespace {

constexpr std::size_t state_buckets = std::size_t{1} << 15;

// libFuzzer takes these as coverage, and clears them before each run.
[[gnu::section("__libfuzzer_extra_counters"), gnu::used]]
std::array<std::uint8_t, state_buckets> states_reached;

/// Reaching a state in half the steps is news too, since it leaves room to go on from there. The
/// scores are one from each range of counts that libFuzzer tells apart.
std::uint8_t earliness(std::uint64_t step) {
  constexpr std::array<std::uint8_t, 8> scores = {128, 32, 16, 8, 4, 3, 2, 1};
  return scores.at(std::min<std::size_t>(std::bit_width(step / 16), scores.size() - 1));
}

class ModelTarget {
 public:
  explicit ModelTarget(const Guidance& guidance)
      : known_(guidance.config.known),
        runs_(guidance.config),
        totals_folder_(guidance.totals_folder) {}

  void run(std::string_view input) {
    Genome genome = Genome::from_bytes(input);
    try {
      judge(follow(genome, input));
    } catch (const base::UsageError& error) {
      totals_.count_planless(error.what());
    }
    has_tape_ = has_tape_ || !genome.tape.empty();
  }

  /// Leaves the totals for the `fuzz` command, which needs them for its verdict.
  void save_totals() {
    if (totals_folder_.empty()) return;
    codec::write_new_file(fmt::format("{}/{}", totals_folder_, ::getpid()), show(totals_));
  }

  [[nodiscard]] Genome mutated(std::string_view input, Random random) const {
    Genome genome = Genome::from_bytes(input);
    if (has_tape_ && random.below(2) == 0) {
      mutate_tape(genome);
      return genome;
    }
    // An input that is kept for the code that it covered has no frontier, so any step will do.
    const auto found = frontiers_.find(base::hash_bytes(input));
    genome.mutate(random, found != frontiers_.end()
                              ? found->second
                              : random.below(std::max(genome.genes.size(), last_events_) + 1));
    return genome;
  }

 private:
  run::Outcome follow(Genome& genome, std::string_view input) {
    std::optional<std::size_t> frontier;
    run::Outcome outcome = run_genome(
        runs_, genome, {.recording = false, .listing = totals_.runs == 0, .tally = &totals_.tally},
        [&](run::Run& run) {
          const std::size_t bucket =
              base::scramble(run.instance()->abstract_state()) % state_buckets;
          if (const std::uint8_t score = earliness(run.events()); score > best_scores_[bucket]) {
            best_scores_[bucket] = score;
            frontier = run.events();
          }
          states_reached[bucket] = best_scores_[bucket];
        });
    if (frontier) frontiers_[base::hash_bytes(input)] = *frontier;
    last_events_ = outcome.events;
    return outcome;
  }

  void judge(const run::Outcome& outcome) {
    totals_.count(outcome);
    const std::optional<model::Failure>& failure = outcome.record.failure;
    if (!failure) return;
    if (verdict::is_excused(*failure, known_)) {
      ++totals_.known_runs;
      return;
    }
    std::fputs(verdict::describe(*failure).c_str(), stderr);
    std::abort();
  }

  /// Has libFuzzer change the bytes of the run's values. The run is made again first, to fill the
  /// tape, which also leaves its comparisons fresh in libFuzzer's table of hints.
  void mutate_tape(Genome& genome) const {
    try {
      run_genome(runs_, genome, {.recording = false});
    } catch (const base::UsageError&) {
      return;
    }
    constexpr std::size_t room_to_grow = 64;
    std::string& tape = genome.tape;
    const std::size_t size = std::min(tape.size(), Genome::max_tape_bytes - room_to_grow);
    tape.resize(size + room_to_grow);
    tape.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(tape.data()), size, tape.size()));
  }

  std::vector<model::Failure> known_;
  campaign::Runs runs_;
  std::array<std::uint8_t, state_buckets> best_scores_{};
  std::unordered_map<std::uint64_t, std::size_t> frontiers_;  // By the hash of an input.
  std::size_t last_events_ = 0;
  bool has_tape_ = false;  // Some run has drawn a value.
  std::string totals_folder_;
  campaign::Totals totals_;
};

std::optional<ModelTarget> target;

/// Without the `fuzz` command's argument, it takes the program's first model as it is.
Guidance guidance_in(const std::vector<std::string_view>& arguments) {
  Guidance guidance{{registry::all_models().at(0)->name}};
  for (const std::string_view argument : arguments) {
    if (!argument.starts_with(Guidance::flag)) continue;
    from_value(text::parse_value(argument.substr(Guidance::flag.size())), guidance);
  }
  return guidance;
}

void shrink_input(const Guidance& guidance) {
  const campaign::Config& config = guidance.config;
  campaign::CampaignOptions options{.bug = config.bug, .settings = config.settings, .runs = 0};
  begin_with_input(options, codec::read_file(guidance.input_file, max_fuzz_input_bytes));
  const campaign::CampaignReport report = campaign::run_campaign(config.model, options);
  codec::write_new_file(guidance.findings_file, show(report.findings));
}

std::string_view text_of(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

std::size_t write_genome(const Genome& genome, std::uint8_t* out, std::size_t room) {
  return genome.bytes().copy(reinterpret_cast<char*>(out), room);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  if (gtest::host.trap_expectations != nullptr) gtest::host.trap_expectations();
  const Guidance guidance = guidance_in({*argv, *argv + *argc});
  if (!guidance.input_file.empty()) {
    shrink_input(guidance);
    std::_Exit(0);
  }
  target.emplace(guidance);
  std::atexit([] { target->save_totals(); });
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  target->run(text_of(data, size));
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  return write_genome(target->mutated(text_of(data, size), Random(seed)), data, room);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* one, std::size_t one_size,
                                                 const std::uint8_t* other, std::size_t other_size,
                                                 std::uint8_t* out, std::size_t room,
                                                 unsigned seed) {
  Genome genome = Genome::from_bytes(text_of(one, one_size));
  Random random(seed);
  genome.cross(Genome::from_bytes(text_of(other, other_size)), random);
  return write_genome(genome, out, room);
}

}  // namespace simcheck::detail::fuzzing
