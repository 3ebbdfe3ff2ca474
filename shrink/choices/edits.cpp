#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include <simcheck/core/kernel/text/reals.hpp>
#include <simcheck/shrink/choices/edits.hpp>
#include <simcheck/shrink/gate/approach.hpp>

namespace simcheck::detail::shrink::choices {
namespace {

using base::Int128;
using fields::Tree;

bool offer_number(const Tree& integer, Int128 number, const Replace& replace) {
  Tree changed = integer;
  changed.number = number;
  return number >= integer.low && number <= integer.high && replace(changed);
}

void lower_integer(const Tree& integer, const Replace& replace) {
  const Int128 target = gate::simplest_integer(integer);
  Int128 number = integer.number;
  if (number < target && offer_number(integer, target + (target - number), replace)) {
    number = target + (target - number);
  }
  number = gate::approach(number, target,
                          [&](Int128 lower) { return offer_number(integer, lower, replace); });
  // The next simpler number lies on the other side.
  if (number > target + 1) offer_number(integer, target - (number - target - 1), replace);
}

/// An alternative without a name is written by its position.
Tree as_alternative(Tree tree, Int128 index) {
  tree.number = index;
  tree.text.clear();
  return tree;
}

void simplify_variant(const Tree& variant, const Replace& replace) {
  // An earlier alternative is simpler, and a later one may hold less. Few variants have more.
  constexpr Int128 most_alternatives = 32;
  for (Int128 index = 0; index <= std::min(variant.high, most_alternatives); ++index) {
    if (index == variant.number) continue;
    Tree other = as_alternative(variant, index);
    if (index < variant.number && (replace(other) || replace(with_simplest_leaves(other)))) return;
    other.items.clear();
    if (replace(other)) return;
  }
}

/// The other library's generator reads the path of shrinks, and says how many there are from there.
void shrink_foreign(const Tree& foreign, const Replace& replace) {
  for (Int128 index = 0; index < foreign.high; ++index) {
    Value whole = *foreign.whole;
    std::erase_if(whole.items, [](const Value& member) { return member.key == "value"; });
    Value* const path = whole.find("shrinks");
    if (path == nullptr) return;
    path->items.push_back(Value::atom(std::to_string(static_cast<std::uint64_t>(index))));
    Tree shrunk = foreign;
    shrunk.whole = std::make_shared<const Value>(std::move(whole));
    if (replace(shrunk)) return;
  }
}

bool are_equal(const Tree& one, const Tree& other) {
  return one.kind == other.kind && one.number == other.number && one.text == other.text &&
         one.key == other.key && one.whole == other.whole &&
         std::ranges::equal(one.items, other.items, are_equal);
}

}  // namespace

Replace replacing(const gate::Values& values, std::vector<std::size_t> parts) {
  return [&values, parts = std::move(parts)](const Tree& value) {
    gate::Draft draft(values);
    for (const std::size_t part : parts) draft.replace(part, value);
    return draft.offer();
  };
}

Tree simplest(Tree tree) {
  if (gate::is_sequence(tree) && tree.items.size() > tree.low) {
    tree.items.resize(static_cast<std::size_t>(tree.low));
  }
  if (tree.kind == Tree::Kind::variant) tree = as_alternative(std::move(tree), 0);
  using enum Tree::Kind;
  if (tree.kind == variant || tree.kind == nullable || tree.kind == answers) tree.items.clear();
  for (Tree& item : tree.items) item = simplest(std::move(item));
  return tree.items.empty() ? with_simplest_leaves(std::move(tree)) : tree;
}

Tree with_simplest_leaves(Tree tree) {
  if (tree.kind == Tree::Kind::integer) tree.number = gate::simplest_integer(tree);
  if (tree.kind == Tree::Kind::real) tree.text = text::real_text(gate::simplest_real(tree));
  if (tree.kind == Tree::Kind::choice && tree.number != 0)
    tree = as_alternative(std::move(tree), 0);
  for (Tree& item : tree.items) item = with_simplest_leaves(std::move(item));
  return tree;
}

bool is_simplest(const Tree& tree) {
  using enum Tree::Kind;
  if (tree.kind == integer) return tree.number == gate::simplest_integer(tree);
  if (tree.kind == real) return tree.text == text::real_text(gate::simplest_real(tree));
  if ((tree.kind == choice || tree.kind == variant) && tree.number != 0) return false;
  if (tree.kind == foreign) return false;
  if (tree.kind == nullable) return tree.items.empty();
  if (gate::is_sequence(tree) && tree.items.size() > tree.low) return false;
  return std::ranges::all_of(tree.items, is_simplest);
}

Tree without_items(Tree sequence, std::size_t begin, std::size_t end) {
  const auto first = sequence.items.begin();
  sequence.items.erase(first + std::ptrdiff_t(begin), first + std::ptrdiff_t(end));
  return sequence;
}

bool are_repeated(const Tree& sequence, std::size_t begin, std::size_t end) {
  const auto at = [&](std::size_t i) { return sequence.items.begin() + std::ptrdiff_t(i); };
  return end + (end - begin) <= sequence.items.size() &&
         std::equal(at(begin), at(end), at(end), are_equal);
}

void simplify_itself(const Tree& tree, const Replace& replace) {
  using enum Tree::Kind;
  if (tree.kind == integer) lower_integer(tree, replace);
  if (tree.kind == real) simplify_real(tree, replace);
  if (tree.kind == variant) simplify_variant(tree, replace);
  if (tree.kind == foreign) shrink_foreign(tree, replace);
  if (tree.kind == choice) {
    gate::approach(tree.number, 0,
                   [&](Int128 index) { return replace(as_alternative(tree, index)); });
  }
}

void search_integer(const Tree& integer, const Replace& replace) {
  // All of ASCII, since no halving finds the first digit or the first quote in it.
  constexpr Int128 small = 128;
  // The moduli that code commonly has: small ones, round ones and sizes of blocks.
  constexpr std::array<int, 24> strides = {2,  3,   4,   5,   6,   7,    8,    9,
                                           10, 11,  12,  13,  16,  24,   32,   60,
                                           64, 100, 128, 256, 512, 1000, 1024, 4096};
  const Int128 target = gate::simplest_integer(integer);
  const Int128 sign = integer.number < target ? -1 : 1;
  const Int128 distance = (integer.number - target) * sign;
  const auto offer_at = [&](Int128 offset) {
    if (integer.kind == Tree::Kind::integer) return offer_number(integer, target + offset, replace);
    return offset >= 0 && replace(as_alternative(integer, offset));
  };
  for (Int128 near = 1; near < std::min(distance, small); ++near) {
    if (offer_at(near) || offer_at(-near)) return;
  }
  if (distance <= small) return;
  for (const Int128 stride : strides) {
    if (stride >= distance || !offer_at(sign * (distance - stride))) continue;
    gate::approach((distance / stride) - 1, 0, [&](Int128 count) {
      return offer_at(sign * ((distance % stride) + (count * stride)));
    });
    return;
  }
  // A failure may rest on a few bits: clear each of the others.
  Int128 bits = distance;
  for (Int128 bit = Int128{1} << 63; bit > 0; bit /= 2) {
    if ((bits & bit) != 0 && offer_at(sign * (bits - bit))) bits -= bit;
  }
  // The same bits may fail in a lower place, as in an earlier byte of an encoding.
  for (int shift = 63; shift > 0; --shift) {
    if ((bits >> shift) > 0 && offer_at(sign * (bits >> shift))) return;
  }
}

std::vector<std::size_t> partners_of(const gate::Values& values, std::size_t part,
                                     const std::function<bool(std::size_t)>& suits) {
  // Far enough to find them, and near enough that looking costs less than a candidate does.
  constexpr std::size_t farthest = 1024;
  std::vector<std::size_t> partners;
  const std::size_t end = std::min(values.size(), values.end_of(part) + farthest);
  for (std::size_t other = values.end_of(part); other < end && partners.size() < most_partners;
       ++other) {
    if (suits(other)) partners.push_back(other);
  }
  return partners;
}

}  // namespace simcheck::detail::shrink::choices
