#include <algorithm>
#include <climits>

#include <simcheck/property.hpp>

#include "laws.hpp"

// Each value is built from `step.integer` and `step.flip` alone, in loops and by recursion, as a
// model that knows no generators would. One that breaks a precondition is simply not checked.
namespace challenge::as_choices {

using simcheck::Step;

template <class T = int>
std::vector<T> numbers(Step& step, int low = INT_MIN, int high = INT_MAX, int most = 20) {
  std::vector<T> list(step.integer("length", 0, most));
  for (T& number : list) number = static_cast<T>(step.integer("number", low, high));
  return list;
}

Lists lists(Step& step, int low, int high) {
  Lists all(step.integer("lists", 0, 10));
  for (Ints& list : all) list = numbers(step, low, high);
  return all;
}

HeapPointer heap(Step& step, int least, int size) {
  if (size == 0 || !step.flip("node", {7, 8})) return nullptr;
  const auto key = static_cast<int>(step.integer("key", least, INT_MAX));
  return std::make_shared<const Heap>(
      Heap{key, heap(step, key, size / 2), heap(step, key, size / 2)});
}

Expression expression(Step& step, int depth) {
  const auto kind = static_cast<Expression::Kind>(depth == 0 ? 0 : step.one_of("kind", 3));
  if (kind == Expression::Kind::number) {
    return {kind, static_cast<int>(step.integer("number", INT_MIN, INT_MAX))};
  }
  return {kind, 0, {expression(step, depth - 1), expression(step, depth - 1)}};
}

void differ(Step& step, int least, int most) {
  const auto first = static_cast<int>(step.integer("first", 1, INT_MAX));
  difference(step, first, static_cast<int>(step.integer("second", 1, INT_MAX)), least, most);
}

SIMCHECK_PROPERTY("choices/reverse", [](Step& step) { reverse(step, numbers(step)); });

SIMCHECK_PROPERTY("choices/bound5", [](Step& step) {
  std::array<Shorts, 5> all;
  for (Shorts& list : all) list = numbers<std::int16_t>(step, INT16_MIN, INT16_MAX, 10);
  if (std::ranges::all_of(all, has_small_sum)) bound5(step, all);
});

SIMCHECK_PROPERTY("choices/length-list", [](Step& step) {
  Ints list(step.integer("length", 1, 100));
  for (int& number : list) number = static_cast<int>(step.integer("number", 0, 1000));
  length_list(step, list);
});

SIMCHECK_PROPERTY("choices/large-union-list",
                  [](Step& step) { large_union_list(step, lists(step, INT_MIN, INT_MAX)); });

SIMCHECK_PROPERTY("choices/coupling", [](Step& step) {
  const Ints list = numbers(step, 0, 10);
  if (are_all_positions(list)) coupling(step, list);
});

SIMCHECK_PROPERTY("choices/deletion", [](Step& step) {
  const Ints list = numbers(step);
  const std::size_t position = step.one_of("position", 11);
  if (position < list.size()) deletion(step, list, position);
});

SIMCHECK_PROPERTY("choices/distinct", [](Step& step) { distinct(step, numbers(step)); });
SIMCHECK_PROPERTY("choices/nested-lists",
                  [](Step& step) { nested_lists(step, lists(step, 0, 0)); });
SIMCHECK_PROPERTY("choices/difference-zero", [](Step& step) { differ(step, 0, 0); });
SIMCHECK_PROPERTY("choices/difference-small", [](Step& step) { differ(step, 1, 4); });
SIMCHECK_PROPERTY("choices/difference-one", [](Step& step) { differ(step, 1, 1); });

SIMCHECK_PROPERTY("choices/binary-heap", [](Step& step) {
  binary_heap(step, heap(step, 0, static_cast<int>(step.integer("size", 0, 20))));
});

SIMCHECK_PROPERTY("choices/calculator", [](Step& step) {
  const Expression whole = expression(step, 5);
  if (!divides_by_literal_zero(whole)) calculator(step, whole);
});

}  // namespace challenge::as_choices
