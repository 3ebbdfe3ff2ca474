#include <algorithm>
#include <cmath>

#include <simcheck/core/kernel/text/reals.hpp>
#include <simcheck/shrink/choices/edits.hpp>
#include <simcheck/shrink/choices/passes.hpp>
#include <simcheck/shrink/gate/approach.hpp>

// A failure often rests on a gap, a sum or a product of numbers, which changing one alone destroys.
namespace simcheck::detail::shrink::choices {
namespace {

using base::Int128;
using fields::Tree;

bool can_be_lowered(const Tree& tree) {
  return tree.kind == Tree::Kind::integer && !is_simplest(tree);
}

/// Another number, and by how much it moves when the first moves by one.
struct Follower {
  std::size_t part;
  int factor;
};

/// A number with the whole range of a type goes round at its ends, as arithmetic on it does.
std::optional<Int128> within_bounds(const Tree& integer, Int128 number) {
  if (number >= integer.low && number <= integer.high) return number;
  const Int128 values = integer.high - integer.low + 1;
  if (values < 256 || (values & (values - 1)) != 0) return std::nullopt;
  return integer.low + ((number - integer.low) & (values - 1));
}

/// Lowers `leader` as far as it goes, and moves the others with it. Unless a small step works, a
/// search by halves is not worth its candidates.
void lower_with(const gate::Values& values, std::size_t leader,
                const std::vector<Follower>& others) {
  const Int128 from = values[leader].number;
  const Int128 target = gate::simplest_integer(values[leader]);
  const auto offer_at = [&](Int128 to) {
    gate::Draft draft(values);
    draft[leader].number = to;
    for (const Follower& other : others) {
      const Tree& tree = values[other.part];
      const Int128 wanted = tree.number + (other.factor * (to - from));
      std::optional<Int128> moved = within_bounds(tree, wanted);
      // A choice's bounds may depend on the leader, and so fall with it.
      if (!moved && other.factor > 0 && !values.in_plan(other.part)) moved = wanted;
      if (!moved) return false;
      draft[other.part].number = *moved;
    }
    return draft.offer();
  };
  if (offer_at(target)) return;
  for (const Int128 step : {1, 2}) {
    const Int128 next = from < target ? from + step : from - step;
    if ((next < target) != (from < target) || !offer_at(next)) continue;
    gate::approach(next, target, offer_at);
    return;
  }
}

/// Lowers the first of two numbers, and raises the second so that their product does not fall.
void lower_factor(const gate::Values& values, std::size_t first, std::size_t second) {
  const Tree& later = values[second];
  const Int128 from = values[first].number;
  const Int128 target = gate::simplest_integer(values[first]);
  const auto offer_at = [&](Int128 to) {
    if (to == 0) return false;
    const long double product =
        static_cast<long double>(from) * static_cast<long double>(later.number);
    const long double scaled = product / static_cast<long double>(to);
    const long double rounded = scaled < 0 ? std::floor(scaled) : std::ceil(scaled);
    if (rounded < static_cast<long double>(later.low) ||
        rounded > static_cast<long double>(later.high))
      return false;
    gate::Draft draft(values);
    draft[first].number = to;
    draft[second].number = static_cast<Int128>(rounded);
    return draft.offer();
  };
  const Int128 sign = from < target ? -1 : 1;
  if (offer_at(target + sign) || offer_at(target + (2 * sign))) return;
  if (offer_at(from - sign)) gate::approach(from - sign, target, offer_at);
}

/// Reals are not searched by halves: all of the first goes to the second, or comes off it.
bool offer_real_sum(const gate::Values& values, std::size_t first, std::size_t second, int factor) {
  const double amount = gate::real_of(values[first]) - gate::simplest_real(values[first]);
  const double moved = gate::real_of(values[second]) + (factor * amount);
  const bool in_bounds = moved >= values[second].real_low && moved <= values[second].real_high;
  if (!in_bounds) return false;
  gate::Draft draft(values);
  draft[second].text = text::real_text(moved);
  return draft.replace(first, simplest(values[first])).offer();
}

/// Calls `attempt` on a number that could be simpler and on each later one, until one works.
void for_each_pair(
    gate::Gate& gate,
    const std::function<void(const gate::Values&, std::size_t, std::size_t)>& attempt) {
  gate::for_each_part(gate, [&](const gate::Values& values, std::size_t first) {
    const Tree& tree = values[first];
    if ((tree.kind != Tree::Kind::integer && tree.kind != Tree::Kind::real) || is_simplest(tree))
      return;
    const auto is_like = [&](std::size_t other) {
      return tree.kind == values[other].kind && tree.key == values[other].key;
    };
    const auto is_another_number = [&](std::size_t other) {
      return values[other].kind == tree.kind && !is_like(other) && !is_simplest(values[other]);
    };
    for (const auto& partners :
         {partners_of(values, first, is_like), partners_of(values, first, is_another_number)}) {
      for (const std::size_t second : partners) {
        if (!values.outdated()) attempt(values, first, second);
      }
    }
  });
}

}  // namespace

void shift_numbers(gate::Gate& gate) {
  gate::for_each_part(gate, [](const gate::Values& values, std::size_t part) {
    const Tree& tree = values[part];
    if (!can_be_lowered(tree)) return;
    const bool above = tree.number > gate::simplest_integer(tree);
    std::vector<Follower> farther;
    for (std::size_t other = 0; other < values.size(); ++other) {
      const Tree& like = values[other];
      const bool same_field = like.kind == tree.kind && like.key == tree.key &&
                              (!tree.key.empty() || like.high == tree.high ||
                               values.parent_of(other) == values.parent_of(part));
      if (other == part || !same_field) continue;
      if (above ? like.number >= tree.number : like.number <= tree.number)
        farther.push_back({other, 1});
    }
    if (!farther.empty()) lower_with(values, part, farther);
  });
}

void lower_pairs(gate::Gate& gate) {
  for_each_pair(gate, [](const gate::Values& values, std::size_t first, std::size_t second) {
    if (values[first].kind == Tree::Kind::real) {
      offer_real_sum(values, first, second, -1);
    } else {
      lower_with(values, first, {{second, 1}});
    }
  });
}

void move_amounts(gate::Gate& gate) {
  for_each_pair(gate, [](const gate::Values& values, std::size_t first, std::size_t second) {
    if (values[first].kind == Tree::Kind::real) {
      offer_real_sum(values, first, second, 1);
      return;
    }
    lower_with(values, first, {{second, -1}});
    if (!values.outdated() && can_be_lowered(values[second])) lower_factor(values, first, second);
  });
}

}  // namespace simcheck::detail::shrink::choices
