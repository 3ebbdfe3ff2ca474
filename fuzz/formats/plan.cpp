#include <simcheck/core/codec/formats.hpp>
#include <simcheck/core/systems/queue/simlab.hpp>
#include <simcheck/fuzz/formats/edits.hpp>
#include <simcheck/fuzz/formats/oracles.hpp>
#include <simcheck/fuzz/target.hpp>

namespace simcheck::detail::fuzz {
namespace {

void test_version_1(std::string_view text) {
  const auto plan = unless_refused([&] { return simlab::read_plan(text); });
  if (!plan) return;
  require(simlab::read_plan(simlab::write_plan(*plan)) == *plan, "the plan reads back equal");
  require_runs_on(simlab::read_snapshot(simlab::checkpoint(text, 0)));

  // It may still be refused, for a job that would finish too late.
  const auto result = unless_refused([&] { return simlab::run(text); });
  if (!result) return;
  require(simlab::replay(simlab::record(text).record) == *result, "its record replays");
  const std::string resumed = simlab::resume(simlab::checkpoint(text, plan->jobs.size()));
  const std::size_t after_count = resumed.find('\n', resumed.find("trace"));
  require(result->ends_with(resumed.substr(after_count)), "a resumed run ends like the whole");
}

void test_any_model(std::string_view text) {
  auto setup = unless_refused([&] { return codec::read_plan(text); });
  if (!setup) return;
  require(codec::has_header(text, "SIMCHECK_PLAN"), "the commands would know it for a plan");
  require(fields::fingerprint(codec::read_plan(codec::write_plan(*setup))) ==
              fields::fingerprint(*setup),
          "the plan reads back equal");
  if (const model::ModelType* model = model_of(*setup)) {
    require_sound(run::run_calmly(*model, *setup, {.max_steps = most_steps}));
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  test_version_1(as_text(data, size));
  test_any_model(as_text(data, size));
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  Random random(seed);
  if (random.flip({3, 4})) return LLVMFuzzerMutate(data, size, max_size);
  const auto edited = unless_refused([&] {
    simlab::Plan plan = simlab::read_plan(as_text(data, size));
    edit(plan, random);
    return simlab::write_plan(plan);
  });
  return replace_or_mutate(edited, data, size, max_size);
}

}  // namespace simcheck::detail::fuzz
