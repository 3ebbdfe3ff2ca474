#include <gtest/gtest.h>

#include <algorithm>

#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/core/kernel/fields/to_value.hpp>
#include <simcheck/shrink/plans/passes.hpp>
#include <simcheck/shrink/scripted.hpp>

// Each pass alone, on the example that passes.hpp gives for it.
namespace simcheck::detail::shrink::plans {
namespace {

struct Plan {
  std::vector<int> jobs;
  int number = 0;
  SIMCHECK_FIELDS(jobs, number)
};

using PlanLaw = std::function<bool(const Plan&, run::Record&)>;

std::string after(void (*pass)(gate::Gate&), const Plan& plan, const std::string& steps,
                  const PlanLaw& fails, const GeneratedPlans& generated = {}) {
  const fields::Shape shape = fields::shape_of(plan);
  const Runner runner = scripted::scripted_runner([&](run::Record& record) {
    Plan loaded;
    try {
      from_value(record.setup.plan, loaded);
    } catch (const InputError&) {
      return false;
    }
    return fails(loaded, record);
  });
  gate::Gate gate(scripted::scripted_record(steps, to_value(plan)),
                  {&shape, runner, {}, generated});
  pass(gate);
  return text::to_text(gate.best().setup.plan) + ' ' + scripted::text_of(gate.steps());
}

TEST(PlanPasses, TakeGeneratedPlans) {
  const std::vector<Plan> offers = {{{101, 102}}, {{100, 110}}, {{100, 110, 120}}};
  std::vector<bool> verdicts;
  const GeneratedPlans next = [&](bool kept) -> std::optional<Value> {
    verdicts.push_back(kept);
    if (verdicts.size() > offers.size()) return std::nullopt;
    return to_value(offers[verdicts.size() - 1]);
  };
  const auto digits_clash = [](const Plan& plan, const run::Record&) {
    return plan.jobs[0] % 10 == plan.jobs[1] % 10;
  };
  EXPECT_EQ(after(take_generated_plans, {{153, 173, 104}}, "run", digits_clash, next),
            "{jobs=[100 110] number=0} run");
  EXPECT_EQ(verdicts, (std::vector{false, false, true, false}));
}

TEST(PlanPasses, DeleteElements) {
  const auto runs_seven = [](const Plan& plan, const run::Record& record) {
    if (record.steps.empty()) return false;
    const auto position = record.steps[0].action[0].number<std::size_t>();
    return position < plan.jobs.size() && plan.jobs[position] == 7;
  };
  EXPECT_EQ(after(delete_elements, {{5, 6, 7}}, "run 2", runs_seven), "{jobs=[7] number=0} run 0");
}

TEST(PlanPasses, LowerIds) {
  const auto runs_it = [](const Plan& plan, const run::Record& record) {
    return record.steps[0].action[0].number() == plan.number;
  };
  EXPECT_EQ(after(lower_ids, {{}, 40}, "run 40", runs_it), "{jobs=[] number=0} run 0");
}

TEST(PlanPasses, DropParticipants) {
  const auto two_act = [](const Plan& plan, const run::Record& record) {
    return record.steps.size() == 2 && record.steps[0].action[0] == "n1" &&
           record.steps[1].action[0].suffix() <= plan.number;
  };
  EXPECT_EQ(after(drop_participants, {{}, 3}, "act n1; act n3", two_act),
            "{jobs=[] number=2} act n1; act n2");
}

TEST(PlanPasses, PlanForEarlierSteps) {
  const auto rings_on_a_tick = [](const Plan& plan, run::Record& record) {
    std::erase_if(record.steps,
                  [&](const run::RecordedStep& step) { return step.time > plan.number; });
    return !record.steps.empty() && record.steps.back().time == plan.number;
  };
  EXPECT_EQ(after(plan_for_earlier_steps, {{}, 30}, "10 tick; 20 tick; 30 tick", rings_on_a_tick),
            "{jobs=[] number=10} 10 tick");
}

TEST(PlanPasses, TradeFaultsForElements) {
  const auto two_jobs = [](const Plan& plan, const run::Record& record) {
    return std::ssize(plan.jobs) + scripted::count(record, "add-job") == 2 &&
           scripted::has(record, "run");
  };
  EXPECT_EQ(after(trade_faults_for_elements, {{1}}, "add-job; run", two_jobs),
            "{jobs=[1 1] number=0} run");
}

}  // namespace
}  // namespace simcheck::detail::shrink::plans
