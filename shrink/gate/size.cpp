#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <limits>

#include <simcheck/shrink/gate/decimal.hpp>
#include <simcheck/shrink/gate/size.hpp>
#include <simcheck/shrink/gate/trees.hpp>

namespace simcheck::detail::shrink::gate {
namespace {

base::Uint128 own_rank(const fields::Tree& tree) {
  using enum fields::Tree::Kind;
  switch (tree.kind) {
    case integer:
      return rank_of_integer(tree.number - simplest_integer(tree));
    case real:
      return rank_within(tree, real_of(tree));
    case choice:
    case variant:
      return tree.number;
    case foreign:
      // Its own generator says that each shrink is simpler than the one before.
      return std::numeric_limits<std::uint64_t>::max() - tree.number;
    default:
      return tree.items.size();
  }
}

void add_ranks(Ranks& ranks, const fields::Tree& tree) {
  ranks.push_back(own_rank(tree));
  for (const fields::Tree& item : tree.items) add_ranks(ranks, item);
}

void add_choices(RecordSize& size, const run::RecordedStep& step) {
  for (const run::Choice& choice : step.choices) {
    size.faults += choice.fault ? 1 : 0;
    size.unusual_answers += choice.drawn ? 0 : 1;
  }
  for (const run::Choice& choice : all_answers(step)) {
    if (choice.drawn) {
      add_ranks(size.choice_ranks, choice.drawn->tree);
    } else {
      const std::int64_t usual = std::clamp<std::int64_t>(0, choice.low, choice.high);
      size.choice_ranks.push_back(rank_of_integer(base::Int128{choice.value} - usual));
    }
  }
}

void add_step(RecordSize& size, const run::RecordedStep& step) {
  size.preemptions += step.preempts ? 1 : 0;
  size.faults += step.action.fault ? 1 : 0;
  add_choices(size, step);
  for (const Word argument : step.action.arguments) {
    size.argument_numbers += argument.suffix().value_or(0);
  }
  size.disorder += size.argument_numbers;
  size.ages += step.id - std::min(step.id, step.cause.value_or(0));
  size.times += rank_of_integer(step.time.value_or(0));
}

}  // namespace

base::Uint128 rank_of_integer(base::Int128 offset) {
  return static_cast<base::Uint128>(offset > 0 ? (2 * offset) - 1 : -2 * offset);
}

base::Uint128 rank_of_real(double number) {
  // From the top: the class, the count of digits, the exponent, the digits and the sign.
  const auto rank = [number](unsigned kind, unsigned digits, base::Uint128 exponent,
                             std::uint64_t magnitude) {
    return (base::Uint128{kind} << 120) | (base::Uint128{digits} << 112) | (exponent << 80) |
           (base::Uint128{magnitude} << 1) | (std::signbit(number) ? 1 : 0);
  };
  const double size = std::abs(number);
  if (!std::isfinite(size)) {
    constexpr std::uint64_t quiet_nan = 0x7ff8000000000000;
    return std::isinf(size) ? rank(2, 0, 0, 0)
                            : rank(3, 0, 0, std::bit_cast<std::uint64_t>(size) ^ quiet_nan);
  }
  if (is_small_whole(size)) return rank(0, 0, 0, static_cast<std::uint64_t>(size));
  const Decimal decimal = Decimal::of(size);
  return rank(1, decimal.length(), rank_of_integer(decimal.magnitude()), decimal.digits);
}

base::Uint128 rank_within(const fields::Tree& real, double number) {
  const double simplest = simplest_real(real);
  const bool is_simplest = number == simplest && std::signbit(number) == std::signbit(simplest);
  return is_simplest ? 0 : 1 + rank_of_real(number);
}

Ranks ranks_of(const fields::Tree& tree) {
  Ranks ranks;
  add_ranks(ranks, tree);
  return ranks;
}

RecordSize size_of(const run::Record& record, const fields::Shape& plan_shape) {
  RecordSize size;
  size.steps = record.steps.size();
  size.plan_ranks = ranks_of(tree_of_plan(record.setup.plan, plan_shape));
  size.plan_parts = size.plan_ranks.size();
  if (record.start) add_choices(size, *record.start);
  for (const run::RecordedStep& step : record.steps) add_step(size, step);
  size.choice_parts = size.choice_ranks.size();
  return size;
}

}  // namespace simcheck::detail::shrink::gate
