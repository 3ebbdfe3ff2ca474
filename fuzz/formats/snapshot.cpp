#include <simcheck/core/codec/formats.hpp>
#include <simcheck/core/systems/queue/simlab.hpp>
#include <simcheck/fuzz/formats/edits.hpp>
#include <simcheck/fuzz/formats/oracles.hpp>
#include <simcheck/fuzz/target.hpp>

namespace simcheck::detail::fuzz {
namespace {

void test_version_1(std::string_view text) {
  const auto state = unless_refused([&] { return simlab::read_snapshot(text); });
  if (!state) return;
  require(simlab::read_snapshot(simlab::write_snapshot(*state)) == *state,
          "the snapshot reads back equal");
  require_runs_on(*state);

  // It may still be refused, for a job that would finish too late.
  const auto result = unless_refused([&] { return simlab::resume(text); });
  if (!result) return;
  const std::size_t start = result->find("SIMLAB_SNAPSHOT");
  const simlab::Snapshot last =
      simlab::read_snapshot(result->substr(start, result->rfind("end_result") - start));
  require(last.completed.size() == state->registered.size(), "every job completes");
}

void test_any_model(std::string_view text) {
  auto snapshot = unless_refused([&] { return codec::read_snapshot(text); });
  if (!snapshot) return;
  const std::string written = codec::write_snapshot(*snapshot);
  const run::Snapshot again = codec::read_snapshot(written);
  require(fields::fingerprint(again.setup) == fields::fingerprint(snapshot->setup) &&
              again.state == snapshot->state && again.events == snapshot->events &&
              run::digest_of(again.chains) == run::digest_of(snapshot->chains) &&
              same_steps(again.steps, snapshot->steps) && codec::write_snapshot(again) == written,
          "the snapshot reads back equal");

  const model::ModelType* model = model_of(snapshot->setup);
  if (model == nullptr) return;
  snapshot->goals.clear();  // One that the file made up would rightly never come true.
  run::Run run(*model, snapshot->setup, {.recording = false});
  const auto resumed = unless_refused([&] {
    run.resume(*snapshot);
    return true;
  });
  for (std::uint64_t left = most_steps; resumed && left > 0 && run.can_step(); --left) {
    run.step_calmly();
  }
  require_sound(run);
}

std::string edited_state(std::string_view text, Random& random) {
  simlab::Snapshot state = simlab::read_snapshot(text);
  edit(state, random);
  return simlab::write_snapshot(state);
}

/// The queue's model saves a version 1 snapshot as its state, so both formats take the same edits.
std::string edited_file(std::string_view text, Random& random) {
  if (codec::has_header(text, "SIMLAB_")) return edited_state(text, random);
  run::Snapshot snapshot = codec::read_snapshot(text);
  std::string& saved = snapshot.state.text;
  const std::size_t start = std::min(saved.find("SIMLAB_"), saved.size());
  saved = saved.substr(0, start) + edited_state(saved.substr(start), random);
  return codec::write_snapshot(snapshot);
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
  if (random.flip({1, 2})) return LLVMFuzzerMutate(data, size, max_size);
  const auto edited = unless_refused([&] { return edited_file(as_text(data, size), random); });
  return replace_or_mutate(edited, data, size, max_size);
}

}  // namespace simcheck::detail::fuzz
