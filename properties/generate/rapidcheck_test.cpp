#include <gmock/gmock.h>

#include <set>

#include <simcheck/properties/generate/trials.hpp>
#include <simcheck/properties/search/campaign/campaign.hpp>
#include <simcheck/rapidcheck.hpp>

namespace simcheck::detail::generate::trials {
namespace {

rc::Gen<std::vector<int>> distinct_ids() {
  return rc::gen::unique<std::vector<int>>(4, rc::gen::resize(100, rc::gen::inRange(100, 200)));
}

void expect_distinct_ids(const std::vector<int>& ids) {
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 4U);
  EXPECT_THAT(ids, testing::Each(testing::AllOf(testing::Ge(100), testing::Lt(200))));
}

bool last_digits_clash(const std::vector<int>& ids) {
  std::set<int> digits;
  for (const int id : ids) digits.insert(id % 10);
  return digits.size() < ids.size();
}

TEST(RapidCheck, ADrawnValueShrinksByItsOwnRules) {
  EXPECT_THAT(
      smallest(gen::vector_of(rc::gen::inRange(10, 1000)),
               [](const std::vector<int>& list) { return !list.empty() && list.back() >= 500; }),
      testing::MatchesRegex(R"(x=\[rapidcheck\{value=500 [^}]*\}\])"));
  EXPECT_NE(smallest(distinct_ids(),
                     [](const std::vector<int>& ids) {
                       expect_distinct_ids(ids);
                       return last_digits_clash(ids);
                     }),
            "not found");
}

TEST(RapidCheck, AnEditedValueWinsOverItsSeed) {
  const model::ModelType& type =
      property_against(distinct_ids(), [](const auto& ids) { return ids == std::vector{7}; });
  EXPECT_TRUE(replay_text(type, "x=rapidcheck{value=[7] seed=1 size=5 shrinks=[]}").record.failure);
  EXPECT_TRUE(replay_text(type, "x=[7]").record.failure);
}

struct Ids {
  struct Plan {
    std::vector<int> ids;
    SIMCHECK_FIELDS(ids)
  } plan;

  void actions(Actions& /*enabled*/) const {}
  void apply(const Action& /*action*/, Step& /*step*/) {}
  void check(Check& check) const { check.always("a-slot-for-each", !last_digits_clash(plan.ids)); }
};

PlanSource id_plans() {
  return generated_by(
      rc::gen::map(distinct_ids(), [](std::vector<int> ids) { return Ids::Plan{std::move(ids)}; }));
}

SIMCHECK_MODEL(Ids, "ids").plans(id_plans());
SIMCHECK_MODEL(Ids, "ids-from-a-function").plans([](std::uint64_t seed, int size) {
  return id_plans()(seed, size);
});
SIMCHECK_MODEL(Ids, "ids-by-fields").plans(shrunk_by_fields(id_plans()));

std::vector<int> shrunk_ids(std::string_view name) {
  const auto report = campaign::run_campaign(name, {.seed = 1, .runs = 1000, .jobs = 1});
  return model::plan_from<Ids>(report.findings.at(0).record.setup.plan).ids;
}

TEST(RapidCheck, APlanStaysWithinItsGeneratorUnlessTheModelSaysOtherwise) {
  expect_distinct_ids(shrunk_ids("ids"));
  EXPECT_EQ(shrunk_ids("ids").at(0), 100);
  expect_distinct_ids(shrunk_ids("ids-from-a-function"));
  EXPECT_THAT(shrunk_ids("ids-by-fields"), testing::ElementsAre(0, 0));
}

}  // namespace
}  // namespace simcheck::detail::generate::trials
