#include <algorithm>
#include <climits>
#include <memory>

#include "laws.hpp"

// Each value is a plan, generated and shrunk through its field list. `validate` holds
// preconditions.
namespace challenge::as_plans {

using simcheck::Check;

/// A model that takes no step. Its plan states the law.
template <class P>
struct OfPlan {
  using Plan = P;

  static std::string validate(const Plan& plan) {
    if constexpr (requires { plan.is_valid(); }) {
      if (!plan.is_valid()) return "it breaks the precondition";
    }
    return {};
  }

  explicit OfPlan(const Plan& given) : plan(&given) {}
  void actions(simcheck::Actions& /*enabled*/) const {}
  void apply(const simcheck::Action& /*action*/, simcheck::Step& /*step*/) {}
  void check(Check& check) const { plan->state(check); }

  const Plan* plan;
};

template <class T, void (*Law)(Check&, const T&)>
struct Whole {
  T value;
  SIMCHECK_FIELDS(any_value(value))
  void state(Check& check) const { Law(check, value); }
};

template <int Low, int High>
struct Bounded {
  int number = Low;
  SIMCHECK_FIELDS(range(number, Low, High))
};

template <class Items>
Ints numbers_in(const Items& items) {
  Ints numbers;
  for (const auto& item : items) numbers.push_back(item.number);
  return numbers;
}

struct Bound5 : Whole<std::array<Shorts, 5>, bound5> {
  [[nodiscard]] bool is_valid() const { return std::ranges::all_of(value, has_small_sum); }
};

struct LengthList {
  std::vector<Bounded<0, 1000>> list{1};
  SIMCHECK_FIELDS(range(list, 1, 100))
  void state(Check& check) const { length_list(check, numbers_in(list)); }
};

struct Coupling {
  std::vector<Bounded<0, 10>> list;
  SIMCHECK_FIELDS(list)
  [[nodiscard]] bool is_valid() const { return are_all_positions(numbers_in(list)); }
  void state(Check& check) const { coupling(check, numbers_in(list)); }
};

struct Deletion {
  Ints list = {0};
  std::size_t position = 0;
  SIMCHECK_FIELDS(any_value(list), range(position, 0, 10))
  [[nodiscard]] bool is_valid() const { return position < list.size(); }
  void state(Check& check) const { deletion(check, list, position); }
};

struct NestedLists {
  std::vector<std::vector<Bounded<0, 0>>> lists;
  SIMCHECK_FIELDS(lists)
  void state(Check& check) const {
    Lists numbers;
    for (const auto& list : lists) numbers.push_back(numbers_in(list));
    nested_lists(check, numbers);
  }
};

template <int Least, int Most>
struct Difference {
  int first = 1;
  int second = 1;
  SIMCHECK_FIELDS(range(first, 1, INT_MAX), range(second, 1, INT_MAX))
  void state(Check& check) const { difference(check, first, second, Least, Most); }
};

/// A field list cannot bound a key by its parent's, so a node holds how much its key exceeds that.
struct HeapNode {
  int rise = 0;
  std::shared_ptr<HeapNode> left;
  std::shared_ptr<HeapNode> right;
  SIMCHECK_FIELDS(rise, left, right)

  [[nodiscard]] HeapPointer above(int least) const {
    const int key = least + rise;
    return std::make_shared<const Heap>(
        Heap{key, left ? left->above(key) : nullptr, right ? right->above(key) : nullptr});
  }
  void state(Check& check) const { binary_heap(check, above(0)); }
};

/// A node that lacks an operand is its number.
struct ExpressionNode {
  bool divides = false;
  int number = 0;
  std::shared_ptr<ExpressionNode> left;
  std::shared_ptr<ExpressionNode> right;
  SIMCHECK_FIELDS(divides, any_value(number), left, right)

  [[nodiscard]] Expression expression() const {
    if (!left || !right) return {.number = number};
    return {divides ? Expression::Kind::divide : Expression::Kind::add,
            0,
            {left->expression(), right->expression()}};
  }
  [[nodiscard]] bool is_valid() const { return !divides_by_literal_zero(expression()); }
  void state(Check& check) const { calculator(check, expression()); }
};

using Reverse = Whole<Ints, reverse>;
using LargeUnionList = Whole<Lists, large_union_list>;
using Distinct = Whole<Ints, distinct>;
using DifferenceZero = Difference<0, 0>;
using DifferenceSmall = Difference<1, 4>;
using DifferenceOne = Difference<1, 1>;

SIMCHECK_MODEL(OfPlan<Reverse>, "plan/reverse");
SIMCHECK_MODEL(OfPlan<Bound5>, "plan/bound5");
SIMCHECK_MODEL(OfPlan<LengthList>, "plan/length-list");
SIMCHECK_MODEL(OfPlan<LargeUnionList>, "plan/large-union-list");
SIMCHECK_MODEL(OfPlan<Coupling>, "plan/coupling");
SIMCHECK_MODEL(OfPlan<Deletion>, "plan/deletion");
SIMCHECK_MODEL(OfPlan<Distinct>, "plan/distinct");
SIMCHECK_MODEL(OfPlan<NestedLists>, "plan/nested-lists");
SIMCHECK_MODEL(OfPlan<DifferenceZero>, "plan/difference-zero");
SIMCHECK_MODEL(OfPlan<DifferenceSmall>, "plan/difference-small");
SIMCHECK_MODEL(OfPlan<DifferenceOne>, "plan/difference-one");
SIMCHECK_MODEL(OfPlan<HeapNode>, "plan/binary-heap");
SIMCHECK_MODEL(OfPlan<ExpressionNode>, "plan/calculator");

}  // namespace challenge::as_plans
