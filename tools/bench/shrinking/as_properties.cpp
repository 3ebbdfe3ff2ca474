#include <climits>

#include <simcheck/property.hpp>

#include "laws.hpp"

namespace challenge::as_properties {

namespace gen = simcheck::gen;
using simcheck::Step;

/// As in the original, a heap's size halves at each level, and no key is below its parent's.
simcheck::Gen<HeapPointer> heaps(int least, int size) {
  if (size == 0) return gen::just(HeapPointer());
  const auto with_key = [size](int key) {
    return gen::construct<Heap>(gen::just(key), heaps(key, size / 2), heaps(key, size / 2));
  };
  return gen::map(gen::optional_of(gen::flat_map(gen::between(least, INT_MAX), with_key)),
                  [](const std::optional<Heap>& heap) {
                    return heap ? std::make_shared<const Heap>(*heap) : nullptr;
                  });
}

simcheck::Gen<Expression> expressions() {
  using enum Expression::Kind;
  return gen::recursive(gen::construct<Expression>(gen::just(number), gen::any<int>()),
                        [](const simcheck::Gen<Expression>& operand) {
                          return gen::construct<Expression>(gen::element_of({add, divide}),
                                                            gen::just(0),
                                                            gen::vector_of(operand, 2, 2));
                        });
}

void differ(Step& step, int least, int most) {
  const int first = step.draw("first", gen::between(1, INT_MAX));
  difference(step, first, step.draw("second", gen::between(1, INT_MAX)), least, most);
}

SIMCHECK_PROPERTY("property/reverse", [](Step& step, const Ints& list) { reverse(step, list); });

SIMCHECK_PROPERTY("property/bound5", [](Step& step) {
  bound5(step,
         step.draw("lists", gen::array_of<5>(gen::filter(gen::any<Shorts>(), has_small_sum))));
});

SIMCHECK_PROPERTY("property/length-list", [](Step& step) {
  const int length = step.draw("length", gen::between(1, 100));
  length_list(step, step.draw("list", gen::vector_of(gen::between(0, 1000), length, length)));
});

SIMCHECK_PROPERTY("property/large-union-list",
                  [](Step& step, const Lists& lists) { large_union_list(step, lists); });

SIMCHECK_PROPERTY("property/coupling", [](Step& step) {
  const Ints list = step.draw("list", gen::vector_of(gen::between(0, 10)));
  simcheck::assume(are_all_positions(list));
  coupling(step, list);
});

SIMCHECK_PROPERTY("property/deletion", [](Step& step, const Ints& list) {
  const auto position = step.draw("position", gen::between<std::size_t>(0, 10));
  simcheck::assume(position < list.size());
  deletion(step, list, position);
});

SIMCHECK_PROPERTY("property/distinct", [](Step& step, const Ints& list) { distinct(step, list); });

SIMCHECK_PROPERTY("property/nested-lists", [](Step& step) {
  nested_lists(step, step.draw("lists", gen::vector_of(gen::vector_of(gen::just(0)))));
});

SIMCHECK_PROPERTY("property/difference-zero", [](Step& step) { differ(step, 0, 0); });
SIMCHECK_PROPERTY("property/difference-small", [](Step& step) { differ(step, 1, 4); });
SIMCHECK_PROPERTY("property/difference-one", [](Step& step) { differ(step, 1, 1); });

SIMCHECK_PROPERTY("property/binary-heap", [](Step& step) {
  binary_heap(step, step.draw("heap", heaps(0, step.draw("size", gen::between(0, 20)))));
});

SIMCHECK_PROPERTY("property/calculator", [](Step& step) {
  const Expression expression = step.draw("expression", expressions());
  simcheck::assume(!divides_by_literal_zero(expression));
  calculator(step, expression);
});

}  // namespace challenge::as_properties
