#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numeric>

#include <simcheck/core/kernel/model/typed_instance.hpp>
#include <simcheck/core/kernel/run/replay.hpp>
#include <simcheck/core/kernel/text/scanner.hpp>
#include <simcheck/shrink/choices/passes.hpp>
#include <simcheck/shrink/scripted.hpp>

// Each pass alone, on the example that passes.hpp gives for it.
namespace simcheck::detail::shrink::choices {
namespace {

using Pass = void (*)(gate::Gate&);

struct Circle {
  int size = 0;
  SIMCHECK_FIELDS(size)
};
struct Square {
  int side = 0;
  SIMCHECK_FIELDS(side)
};
struct Link {
  int key = 0;
  std::unique_ptr<Link> next;
  SIMCHECK_FIELDS(key, next)
};

/// Something of each kind, for the examples to pick from.
struct Sample {
  std::int64_t a = 0;
  std::int64_t b = 0;
  double share = 0;
  std::variant<Circle, Square> shape;
  std::string put;
  std::string get;
  std::vector<int> list;
  std::vector<std::vector<int>> lists;
  Link chain;
  std::array<std::optional<int>, 3> slots;
  int unmarked = 0;
  SIMCHECK_FIELDS(any_value(a), any_value(b), any_value(share), shape, put, get, list, lists, chain,
                  slots, unmarked)
};

/// The fields that `before` names, after the pass has run on a plan with them.
std::string after(Pass pass, const std::string& before, bool (*fails)(const Sample&)) {
  const auto load = [](const Value& value) {
    Sample sample;
    from_value(value, sample);
    return sample;
  };
  static const fields::Shape shape = fields::shape_of(Sample());
  Value named = text::parse_value('{' + before + '}');
  const Runner runner = scripted::scripted_runner([&](run::Record& record) {
    const Sample sample = load(record.setup.plan);
    record.setup.plan = to_value(sample);
    return fails(sample);
  });
  EXPECT_TRUE(fails(load(named)));
  gate::Gate gate(scripted::scripted_record("", to_value(load(named))), {&shape, runner});
  pass(gate);
  for (Value& field : named.items) field = *gate.best().setup.plan.find(field.key);
  const std::string text = text::to_text(named);
  return text.substr(1, text.size() - 2);
}

bool holds(const std::vector<int>& list, int number) {
  return std::ranges::count(list, number) > 0;
}

TEST(ValuePasses, ResetParts) {
  EXPECT_EQ(after(reset_parts, "list=[4 8 15 16 23]",
                  [](const Sample& s) {
                    return s.list.size() == 5 && holds(s.list, 15) && holds(s.list, 8);
                  }),
            "list=[4 8 15 0 0]");
}

TEST(ValuePasses, SimplifyParts) {
  const auto fails = [](const Sample& s) {
    const int size = s.shape.index() == 0 ? std::get<0>(s.shape).size : std::get<1>(s.shape).side;
    return s.a >= 1000 && s.share > 0.65 && s.share < 0.75 && size == 3;
  };
  EXPECT_EQ(after(simplify_parts, "a=7531 share=0.73125 shape=Square{side=3}", fails),
            "a=1000 share=0.7 shape=Circle{size=3}");
}

TEST(ValuePasses, SimplifyPartsOnAwkwardReals) {
  EXPECT_EQ(after(simplify_parts, "share=-nan(0x123)",
                  [](const Sample& s) { return std::isnan(s.share); }),
            "share=nan");
  EXPECT_EQ(after(simplify_parts, "share=-inf",
                  [](const Sample& s) { return !(std::abs(s.share) < 1000); }),
            "share=1000");
  EXPECT_EQ(after(simplify_parts, "share=7.25e+299",
                  [](const Sample& s) { return std::isinf(s.share * s.share); }),
            "share=2e+154");
  EXPECT_EQ(
      after(simplify_parts, "share=-0", [](const Sample& s) { return std::signbit(s.share); }),
      "share=-0");
}

TEST(ValuePasses, SimplifyDuplicates) {
  const auto twice = [](gate::Gate& gate) {
    simplify_duplicates(gate);
    simplify_duplicates(gate);
  };
  EXPECT_EQ(after(twice, "put=xyzzy get=xyzzy",
                  [](const Sample& s) { return !s.put.empty() && s.put == s.get; }),
            "put=a get=a");
}

TEST(ValuePasses, SearchSmallNumbers) {
  EXPECT_EQ(after(search_small_numbers, "a=7000003",
                  [](const Sample& s) { return s.a % 7 == 3 && s.a > 1000; }),
            "a=1004");
  EXPECT_EQ(after(search_small_numbers, "put=8",
                  [](const Sample& s) { return std::isdigit(s.put[0]) != 0; }),
            "put=0");
}

TEST(ValuePasses, DeleteItems) {
  EXPECT_EQ(after(delete_items, "a=4 list=[3 1 900 2]",
                  [](const Sample& s) { return std::ssize(s.list) == s.a && holds(s.list, 900); }),
            "a=1 list=[900]");
}

TEST(ValuePasses, ReplaceByDescendants) {
  const auto holds_three = [](const Sample& s) {
    const Link* link = &s.chain;
    while (link != nullptr && link->key != 3) link = link->next.get();
    return link != nullptr;
  };
  EXPECT_EQ(after(replace_by_descendants, "chain={key=1 next={key=2 next={key=3}}}", holds_three),
            "chain={key=3 next=nil}");
}

TEST(ValuePasses, SortItems) {
  EXPECT_EQ(after(sort_items, "list=[2 0 1]", [](const Sample& s) { return s.list.size() == 3; }),
            "list=[0 1 2]");
}

TEST(ValuePasses, JoinLists) {
  EXPECT_EQ(
      after(join_lists, "lists=[[1 2] [3]]", [](const Sample& s) { return !s.lists.empty(); }),
      "lists=[[1 2 3]]");
}

TEST(ValuePasses, DeleteItemPairs) {
  EXPECT_EQ(after(delete_item_pairs, "list=[5 7 -5]",
                  [](const Sample& s) { return std::reduce(s.list.begin(), s.list.end()) == 7; }),
            "list=[7]");
}

TEST(ValuePasses, SwapParts) {
  EXPECT_EQ(after(swap_parts, "lists=[[1] []]",
                  [](const Sample& s) { return holds(s.lists[0], 1) || holds(s.lists[1], 1); }),
            "lists=[[] [1]]");
}

TEST(ValuePasses, RotateSubtrees) {
  const auto in_a_circle = [](const Sample& s) {
    return (s.slots[0] == 1 && s.slots[1] == 2) || (s.slots[1] == 1 && s.slots[2] == 2);
  };
  EXPECT_EQ(after(rotate_subtrees, "slots=[1 2 nil]", in_a_circle), "slots=[nil 1 2]");
}

TEST(ValuePasses, AnUnmarkedFieldKeepsToItsPromisedRange) {
  EXPECT_EQ(after(move_amounts, "a=90 unmarked=80",
                  [](const Sample& s) { return s.a + s.unmarked == 170; }),
            "a=70 unmarked=100");
  EXPECT_EQ(after(simplify_parts, "unmarked=9",
                  [](const Sample& s) { return std::abs(s.unmarked) > 7 || s.unmarked < 0; }),
            "unmarked=8");
}

TEST(ValuePasses, ShiftNumbers) {
  EXPECT_EQ(after(shift_numbers, "list=[500 503 510]",
                  [](const Sample& s) {
                    return s.list[1] - s.list[0] == 3 && s.list[2] - s.list[1] == 7;
                  }),
            "list=[0 3 10]");
}

TEST(ValuePasses, LowerPairs) {
  EXPECT_EQ(after(lower_pairs, "a=4000 b=4001",
                  [](const Sample& s) { return s.a >= 10 && s.b == s.a + 1; }),
            "a=10 b=11");
}

TEST(ValuePasses, MoveAmountsKeepsAProduct) {
  EXPECT_EQ(after(move_amounts, "a=25 b=40", [](const Sample& s) { return s.a * s.b == 1000; }),
            "a=1 b=1000");
}

TEST(ValuePasses, DeleteAndRenumber) {
  const auto two_point_at_each_other = [](const Sample& s) {
    const auto at = [&s](int i) { return i >= 0 && i < std::ssize(s.list) ? s.list[i] : -1; };
    return std::ranges::any_of(s.list, [&](int i) { return at(i) != i && at(at(i)) == i; });
  };
  EXPECT_EQ(after(delete_and_renumber, "list=[0 2 1]", two_point_at_each_other), "list=[1 0]");
}

/// A model whose start and steps all run one function. That keeps its state in the total.
struct Chooser {
  static inline void (*choose)(Step&, std::int64_t& total) = nullptr;

  void start(Step& step) {
    if (chooses_at_start) choose(step, total);
  }
  void actions(Actions& enabled) const { enabled.add("go"); }
  void apply(const Action& /*action*/, Step& step) { choose(step, total); }

  static inline bool chooses_at_start = false;
  std::int64_t total = 0;
};

run::RecordedStep step_with(const std::string& answers) {
  run::RecordedStep step{Action("go")};
  const Value parsed = text::parse_value('{' + answers + '}');
  for (const Value& answer : parsed.items) {
    const Word label = Word::intern(answer.key);
    const auto earlier = std::ranges::count(step.choices, label, &run::Choice::label);
    step.choices.push_back({label, static_cast<std::uint32_t>(earlier), std::stoi(answer.text)});
  }
  return step;
}

/// Every answer of each step after the pass, the usual ones too.
std::vector<std::string> answers_after(Pass pass, const std::vector<std::string>& before,
                                       void (*choose)(Step&, std::int64_t&),
                                       bool at_start = false) {
  Chooser::choose = choose;
  Chooser::chooses_at_start = at_start;
  const model::ModelType& type = model::model_type<Chooser>();
  const Runner runner = [&type](const run::Record& candidate, std::optional<std::uint64_t> limit) {
    return run::replay(type, candidate, {.max_steps = limit}).record;
  };
  run::Record record;
  for (const std::string& answers : before) record.steps.push_back(step_with(answers));
  if (at_start) record.start = record.steps.at(0);
  gate::Gate gate(runner(record, std::nullopt).value(), {&type.plan_shape, runner});
  pass(gate);
  std::vector<std::string> texts;
  for (const run::RecordedStep& step :
       at_start ? std::vector{gate.best().start.value()} : gate.steps()) {
    std::string& text = texts.emplace_back();
    for (const run::Choice& choice : step.asked) {
      text += (text.empty() ? "" : " ") + choice.label.text() + '=' + choice.text();
    }
  }
  return texts;
}

using Answers = std::vector<std::string>;

void add_up_to_900(Step& step, std::int64_t& total) {
  total += step.integer("amount", 0, 1000);
  step.always("within-limit", total <= 900);
}

TEST(ValuePasses, ResetAllChoices) {
  const auto second_step_fails = [](Step& step, std::int64_t& total) {
    step.integer("x", 0, 9);
    step.always("once", ++total < 2);
  };
  EXPECT_EQ(answers_after(reset_all_choices, {"x=5", "x=9"}, second_step_fails),
            (Answers{"x=0", "x=0"}));
}

TEST(ValuePasses, MoveAmounts) {
  EXPECT_EQ(answers_after(move_amounts, {"amount=629", "amount=272"}, add_up_to_900),
            (Answers{"amount=0", "amount=901"}));
}

TEST(ValuePasses, TheStartsChoicesAreShrunkToo) {
  EXPECT_EQ(answers_after(simplify_parts, {"amount=977"}, add_up_to_900, true),
            (Answers{"amount=901"}));
}

TEST(ValuePasses, DeleteAnswers) {
  const auto counted = [](Step& step, std::int64_t& total) {
    for (auto left = step.integer("n", 0, 9); left > 0; --left)
      total = std::max(total, step.integer("x", 1, 999));
    step.always("small", total < 900);
  };
  EXPECT_EQ(answers_after(delete_answers, {"n=4 x=3 x=1 x=900 x=2"}, counted),
            (Answers{"n=1 x=900"}));
}

TEST(ValuePasses, DeleteAnswerSpans) {
  const auto flagged = [](Step& step, std::int64_t& total) {
    while (step.flip("more")) total = step.integer("x", 0, 9);
    step.always("last-is-not-nine", total != 9);
  };
  EXPECT_EQ(answers_after(delete_answer_spans, {"more=1 x=4 more=1 x=9"}, flagged),
            (Answers{"more=1 x=9 more=0"}));
}

}  // namespace
}  // namespace simcheck::detail::shrink::choices
