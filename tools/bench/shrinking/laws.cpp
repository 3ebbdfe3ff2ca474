#include "laws.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <set>

namespace challenge {
namespace {

template <class T>
void state(simcheck::Check& check, bool holds, const T& value) {
  check.always("law", holds, "{}", holds ? std::string() : simcheck::show(value));
}

std::int16_t wrapped_sum(const Shorts& list, std::int16_t sum = 0) {
  for (const std::int16_t number : list) sum = static_cast<std::int16_t>(sum + number);
  return sum;
}

HeapPointer merged(const HeapPointer& one, const HeapPointer& other) {
  if (!one || !other) return one ? one : other;
  if (one->key > other->key) return merged(other, one);
  return std::make_shared<const Heap>(Heap{one->key, merged(one->right, other), one->left});
}

/// Each key, then those on its right, then those on its left.
void list_keys(const HeapPointer& heap, Ints& keys) {
  if (!heap) return;
  keys.push_back(heap->key);
  list_keys(heap->right, keys);
  list_keys(heap->left, keys);
}

std::string text_of(const HeapPointer& heap) {
  return heap ? fmt::format("({} {} {})", heap->key, text_of(heap->left), text_of(heap->right))
              : "-";
}

std::string text_of(const Expression& expression) {
  if (expression.kind == Expression::Kind::number) return std::to_string(expression.number);
  return fmt::format("({} {} {})", expression.kind == Expression::Kind::add ? '+' : '/',
                     text_of(expression.operands[0]), text_of(expression.operands[1]));
}

/// Nothing if it divides by zero.
std::optional<std::int64_t> evaluate(const Expression& expression) {
  if (expression.kind == Expression::Kind::number) return expression.number;
  const auto left = evaluate(expression.operands[0]);
  const auto right = evaluate(expression.operands[1]);
  if (!left || !right) return std::nullopt;
  if (expression.kind == Expression::Kind::add) return *left + *right;
  return *right == 0 ? std::nullopt : std::optional(*left / *right);
}

}  // namespace

bool has_small_sum(const Shorts& list) { return wrapped_sum(list) < 256; }

bool are_all_positions(const Ints& list) {
  return std::ranges::all_of(list, [&list](int number) { return number < std::ssize(list); });
}

bool divides_by_literal_zero(const Expression& expression) {
  if (expression.kind == Expression::Kind::number) return false;
  const Expression& right = expression.operands[1];
  return (expression.kind == Expression::Kind::divide && right.kind == Expression::Kind::number &&
          right.number == 0) ||
         std::ranges::any_of(expression.operands, divides_by_literal_zero);
}

void reverse(simcheck::Check& check, const Ints& list) {
  state(check, Ints(list.rbegin(), list.rend()) == list, list);
}

void bound5(simcheck::Check& check, const std::array<Shorts, 5>& lists) {
  std::int16_t sum = 0;
  for (const Shorts& list : lists) sum = wrapped_sum(list, sum);
  state(check, sum < 5 * 256, lists);
}

void length_list(simcheck::Check& check, const Ints& list) {
  state(check, std::ranges::max(list) < 900, list);
}

void large_union_list(simcheck::Check& check, const Lists& lists) {
  std::set<int> all;
  for (const Ints& list : lists) all.insert(list.begin(), list.end());
  state(check, all.size() < 5, lists);
}

void coupling(simcheck::Check& check, const Ints& list) {
  bool coupled = false;
  for (int i = 0; i < std::ssize(list); ++i) coupled |= list[i] != i && list[list[i]] == i;
  state(check, !coupled, list);
}

void deletion(simcheck::Check& check, const Ints& list, std::size_t position) {
  Ints rest = list;
  rest.erase(std::ranges::find(rest, list[position]));
  state(check, std::ranges::count(rest, list[position]) == 0, std::pair(list, list[position]));
}

void distinct(simcheck::Check& check, const Ints& list) {
  state(check, std::set(list.begin(), list.end()).size() < 3, list);
}

void nested_lists(simcheck::Check& check, const Lists& lists) {
  std::size_t length = 0;
  for (const Ints& list : lists) length += list.size();
  state(check, length <= 10, lists);
}

void binary_heap(simcheck::Check& check, const HeapPointer& heap) {
  // The mistake: it lists the merged heap as it lies, and does not take its least key again.
  Ints keys;
  if (heap) {
    keys.push_back(heap->key);
    list_keys(merged(heap->left, heap->right), keys);
  }
  check.always("law", std::ranges::is_sorted(keys), "{}", text_of(heap));
}

void calculator(simcheck::Check& check, const Expression& expression) {
  check.always("law", evaluate(expression).has_value(), "{}", text_of(expression));
}

void difference(simcheck::Check& check, int first, int second, int least, int most) {
  const int gap = std::abs(first - second);
  state(check, first < 10 || gap < least || gap > most, std::pair(first, second));
}

}  // namespace challenge
