#include <simcheck/core/codec/formats.hpp>
#include <simcheck/core/systems/queue/simlab.hpp>
#include <simcheck/fuzz/formats/edits.hpp>
#include <simcheck/fuzz/formats/oracles.hpp>
#include <simcheck/fuzz/target.hpp>

namespace simcheck::detail::fuzz {
namespace {

void test_version_1(std::string_view text) {
  const auto result = unless_refused([&] { return simlab::replay(text); });
  if (!result) return;
  const simlab::StoredRecord stored = simlab::read_record(text);
  std::string stored_result(stored.result);
  if (stored.crlf) std::erase(stored_result, '\r');
  require(stored_result == *result && stored.declared_bytes == result->size(),
          "a record replays only if it holds the very result");

  const std::string written = simlab::write_record(stored.plan, *result);
  require(simlab::read_record(written).plan == stored.plan && simlab::replay(written) == *result,
          "the record reads back equal");
}

void test_any_model(std::string_view text) {
  auto record = unless_refused([&] { return codec::read_record(text); });
  if (!record) return;
  run::Record again = codec::read_record(codec::write_record(*record));
  require(same_steps(again.steps, record->steps), "the steps read back equal");
  again.steps = record->steps;
  require(fields::fingerprint(again) == fields::fingerprint(*record),
          "the record reads back equal");

  const model::ModelType* model = model_of(record->setup);
  if (model == nullptr) return;
  const run::Outcome outcome = run::replay(*model, *record, {.max_steps = most_steps});
  require_sound(outcome);
  if (!record->setup.bug.empty()) return;
  const run::Record afresh = codec::read_record(codec::write_record(outcome.record));
  require(run::replay(*model, afresh, {.max_steps = most_steps}).exact,
          "what really happened replays exactly");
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
    simlab::Plan plan = simlab::read_record(as_text(data, size)).plan;
    edit(plan, random);
    return simlab::record(simlab::write_plan(plan)).record;
  });
  return replace_or_mutate(edited, data, size, max_size);
}

}  // namespace simcheck::detail::fuzz
