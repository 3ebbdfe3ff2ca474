#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <simcheck/simcheck.hpp>

// The 13 false laws of the shrinking challenge (github.com/jlink/shrinking-challenge). The three
// forms differ only in how they come by the values. A law that fails gives its value as the
// message, in one notation, for comparison with the known minimum.
namespace challenge {

using Ints = std::vector<int>;
using Lists = std::vector<Ints>;
using Shorts = std::vector<std::int16_t>;

struct Heap {
  int key = 0;
  std::shared_ptr<const Heap> left;
  std::shared_ptr<const Heap> right;
};
using HeapPointer = std::shared_ptr<const Heap>;

struct Expression {
  enum class Kind : std::uint8_t { number, add, divide };

  Kind kind = Kind::number;
  int number = 0;
  std::vector<Expression> operands;  // Two, unless it is a number.
};

/// The preconditions of three challenges.
bool has_small_sum(const Shorts& list);
bool are_all_positions(const Ints& list);
bool divides_by_literal_zero(const Expression& expression);

void reverse(simcheck::Check& check, const Ints& list);
void bound5(simcheck::Check& check, const std::array<Shorts, 5>& lists);
void length_list(simcheck::Check& check, const Ints& list);
void large_union_list(simcheck::Check& check, const Lists& lists);
void coupling(simcheck::Check& check, const Ints& list);
void deletion(simcheck::Check& check, const Ints& list, std::size_t position);
void distinct(simcheck::Check& check, const Ints& list);
void nested_lists(simcheck::Check& check, const Lists& lists);
void binary_heap(simcheck::Check& check, const HeapPointer& heap);
void calculator(simcheck::Check& check, const Expression& expression);

/// From 10 up, the first number never differs from the second by `least` to `most`.
void difference(simcheck::Check& check, int first, int second, int least, int most);

}  // namespace challenge
