#include <gtest/gtest.h>

#include <algorithm>

#include <simcheck/core/kernel/model/typed_instance.hpp>
#include <simcheck/core/kernel/run/recast.hpp>
#include <simcheck/core/kernel/run/replay.hpp>
#include <simcheck/shrink/scripted.hpp>
#include <simcheck/shrink/steps/passes.hpp>

// Each pass alone, on the example that passes.hpp gives for it.
namespace simcheck::detail::shrink::steps {
namespace {

/// The steps after one pass, for a system that fails as the law says.
std::string after(void (*pass)(gate::Gate&), const std::string& before,
                  const scripted::Law& fails) {
  const fields::Shape no_plan;
  gate::Gate gate(scripted::scripted_record(before), {&no_plan, scripted::scripted_runner(fails)});
  pass(gate);
  return scripted::text_of(gate.steps());
}

TEST(StepPasses, KeepOnlyFaults) {
  const auto tail_then_fails = [](run::Record& record) {
    if (scripted::text_of(record.steps) == "crash") record.steps.push_back({Action("work")});
    return scripted::text_of(record.steps).ends_with("work") && scripted::has(record, "crash");
  };
  EXPECT_EQ(after(keep_only_faults, "work; idle; work; crash; idle; work", tail_then_fails),
            "crash; work");
}

TEST(StepPasses, DeleteGroups) {
  const auto balanced = [](const run::Record& record) {
    return scripted::count(record, "lock") == scripted::count(record, "unlock") &&
           scripted::has(record, "fail");
  };
  EXPECT_EQ(after(delete_groups, "lock a; log; unlock a; lock a; log; unlock a; fail", balanced),
            "fail");
}

TEST(StepPasses, DeleteRuns) {
  EXPECT_EQ(after(delete_runs, "a; b; c; d; e; f; g; h", scripted::has_all({"b", "g"})), "b; g");
}

TEST(StepPasses, DeleteSingleSteps) {
  const auto delivers_all = [](const run::Record& record) {
    return scripted::has(record, "send 2") &&
           scripted::count(record, "send") == scripted::count(record, "deliver");
  };
  EXPECT_EQ(after(delete_single_steps, "send 1; send 2; deliver *1; deliver *2", delivers_all),
            "send 2; deliver");
}

TEST(StepPasses, DeleteLines) {
  EXPECT_EQ(after(delete_lines, "a; b; c", scripted::has_all({"a", "c"})), "a; c");
}

TEST(StepPasses, DeletePairs) {
  EXPECT_EQ(after(delete_pairs, "up; a; down; b", scripted::is_one_of({"a; b"})), "a; b");
}

/// The second actor must begin within the first one's steps.
bool interleaves(const run::Record& record) {
  const std::string text = scripted::text_of(record.steps);
  return text.starts_with("go t1") && text.find("t2") < text.rfind("t1");
}

TEST(StepPasses, GatherTurns) {
  EXPECT_EQ(after(gather_turns, "go t1; go t2; go t1; go t2; go t1; go t2", interleaves),
            "go t1; go t2; go t2; go t2; go t1; go t1");
}

TEST(StepPasses, JoinTurns) {
  EXPECT_EQ(after(join_turns, "go t1; go t2; go t1; go t2", interleaves),
            "go t1; go t2; go t2; go t1");
}

TEST(StepPasses, MoveSteps) {
  const auto ends_with_c = [](const run::Record& record) {
    return record.steps.back().action.is("c");
  };
  EXPECT_EQ(after(move_steps, "b n2; a n1; c", ends_with_c), "a n1; b n2; c");
}

TEST(StepPasses, TakeNewest) {
  const auto takes_by_rank = [](run::Record& record) {
    run::RecordedStep& delivery = record.steps.back();
    delivery.rank = std::min(delivery.rank, 2U);
    delivery.cause = delivery.rank;
    return true;
  };
  EXPECT_EQ(after(take_newest, "send; send; deliver @1 *1", takes_by_rank),
            "send; send; deliver @2");
}

TEST(StepPasses, RenumberActors) {
  const auto from_n1_up = [](const run::Record& record) { return !scripted::has(record, "n0"); };
  EXPECT_EQ(after(renumber_actors, "a n3; b n5", from_n1_up), "a n1; b n2");
}

TEST(StepPasses, AWordThatOnlyEndsInDigitsIsNoActor) {
  EXPECT_EQ(after(renumber_actors, "hash file sha256", scripted::has_all({"hash"})),
            "hash file sha256");
}

TEST(StepPasses, RecastActors) {
  EXPECT_EQ(after(recast_actors, "ready n1; open; ready n2; act n2",
                  scripted::is_one_of({"ready n1; open; act n1"})),
            "ready n1; open; act n1");
}

TEST(StepPasses, SubstituteSteps) {
  EXPECT_EQ(after(substitute_steps, "tell n1 n2; tell n2 n3", scripted::is_one_of({"tell n1 n3"})),
            "tell n1 n3");
}

/// Three nodes lead in turn. A write by any leader after the first fails.
struct Rounds {
  [[nodiscard]] NodeId node(std::uint32_t after_leader) const {
    return {((steps / 3) + after_leader) % 3};
  }

  void actions(Actions& enabled) const {
    if (steps % 3 == 0 && steps > 0) enabled.add("write", node(2)).cause = steps;
    if (steps % 3 == 0) enabled.add("elect", node(0)).cause = steps;
    if (steps % 3 == 1) enabled.add("vote", node(1)).cause = steps;
    if (steps % 3 == 2) enabled.add("lead", node(0)).cause = steps;
  }

  void apply(const Action& action, Step& step) {
    if (action.is("write")) {
      step.always("first-leader", steps == 3);
    } else {
      ++steps;
    }
  }

  std::uint32_t steps = 0;
};

TEST(StepPasses, DropEpochs) {
  const model::ModelType& type = model::model_type<Rounds>();
  const Runner runner = [&type](const run::Record& candidate, std::optional<std::uint64_t> limit) {
    return run::replay(type, candidate, {.max_steps = limit}).record;
  };
  const std::string two_rounds = "elect n1; vote n2; lead n1; elect n2; vote n3; lead n2; ";
  const run::Record record =
      scripted::scripted_record(two_rounds + "elect n3; vote n1; lead n3; write n3");
  gate::Gate gate(runner(record, std::nullopt).value(), {&type.plan_shape, runner});
  drop_epochs(gate);
  EXPECT_EQ(scripted::text_of(gate.steps()), two_rounds + "write n2");
}

TEST(Recasting, TakesAnEnabledActionThatDiffersOnlyInItsActors) {
  Actions enabled;
  enabled.add("deliver", "n1", "n2", "Vote");
  enabled.add("deliver", "n3", "n1", "Prepare");
  const auto recast = [&enabled](const std::string& text) {
    run::RecordedStep step = scripted::scripted_record(text).steps.at(0);
    run::ask_for_recasting(step, 1, false);
    return run::recast(step, enabled).action.text();
  };
  EXPECT_EQ(recast("deliver n2 n3 Prepare"), "deliver n3 n1 Prepare");
  EXPECT_EQ(recast("deliver n2 n3 Commit"), "deliver n2 n3 Commit");
}

TEST(StepPasses, SimplifyTimes) {
  const auto ten_apart = [](const run::Record& record) {
    return *record.steps[1].time - *record.steps[0].time >= 10;
  };
  EXPECT_EQ(after(simplify_times, "40 a; 900 b", ten_apart), "0 a; 10 b");
}

}  // namespace
}  // namespace simcheck::detail::shrink::steps
