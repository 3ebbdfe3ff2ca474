// The libFuzzer target that runs any registered model.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <unordered_map>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/kernel/fields/scanner.hpp>
#include <simcheck/properties/fuzzing/fuzzer.hpp>
#include <simcheck/properties/fuzzing/genome_run.hpp>
#include <simcheck/properties/fuzzing/guidance.hpp>
#include <simcheck/properties/search/campaign/runs.hpp>
#include <simcheck/properties/search/campaign/summary.hpp>
#include <simcheck/properties/search/verdict/known.hpp>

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
      : known_(guidance.config.known), runs_(guidance.config) {}

  void run(std::string_view input) {
    std::optional<std::size_t> frontier;
    const run::Outcome outcome =
        run_genome(runs_, Genome::from_bytes(input), {.recording = false}, [&](run::Run& run) {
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

    const std::optional<model::Failure>& failure = outcome.record.failure;
    if (!failure || verdict::is_excused(*failure, known_)) return;
    std::fputs(verdict::describe(*failure).c_str(), stderr);
    std::abort();
  }

  [[nodiscard]] Genome mutated(std::string_view input, Random random) const {
    Genome genome = Genome::from_bytes(input);
    // An input that is kept for the code that it covered has no frontier, so any step will do.
    const auto found = frontiers_.find(base::hash_bytes(input));
    genome.mutate(random, found != frontiers_.end()
                              ? found->second
                              : random.below(std::max(genome.genes.size(), last_events_) + 1));
    return genome;
  }

 private:
  std::vector<model::Failure> known_;
  campaign::Runs runs_;
  std::array<std::uint8_t, state_buckets> best_scores_{};
  std::unordered_map<std::uint64_t, std::size_t> frontiers_;  // By the hash of an input.
  std::size_t last_events_ = 0;
};

std::optional<ModelTarget> target;

/// Without the `fuzz` command's argument, it takes the program's first model as it is.
Guidance guidance_in(const std::vector<std::string_view>& arguments) {
  Guidance guidance{{registry::all_models().at(0)->name}};
  for (const std::string_view argument : arguments) {
    if (!argument.starts_with(Guidance::flag)) continue;
    from_value(fields::parse_value(argument.substr(Guidance::flag.size())), guidance);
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
  const Guidance guidance = guidance_in({*argv, *argv + *argc});
  if (!guidance.input_file.empty()) {
    shrink_input(guidance);
    std::_Exit(0);
  }
  target.emplace(guidance);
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
