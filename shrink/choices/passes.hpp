#pragma once

#include <simcheck/shrink/gate/gate.hpp>

// Passes on values: the plain answers that steps got from chance, the values that they drew from
// generators, and the values in the plan. All three are trees to these passes (gate/values.hpp), so
// a number in the plan can be lowered together with one that a step chose. Each pass is shown with
// values before and after, and choices_test.cpp has a test of each on just that example.
namespace simcheck::detail::shrink::choices {

// In parts.cpp.

/// Gives every step the usual answers.
///
///     go x=5; go x=9   =>   go; go
void reset_all_choices(gate::Gate& gate);

/// Makes a part as simple as it can be, or else halves, quarters and so on of its items.
///
///     [4 8 15 16 23]   =>   [4 8 15 0 0]
void reset_parts(gate::Gate& gate);

/// Simplifies each number and each alternative by itself.
///
///     a=7531 share=0.73125 shape=Square{side=3}
///       =>   a=1000 share=0.7 shape=Circle{size=3}
void simplify_parts(gate::Gate& gate);

/// Makes the same change to all the copies of a value.
///
///     put=xyzzy get=xyzzy   =>   put=a get=a
void simplify_duplicates(gate::Gate& gate);

/// Tries every simpler value of a small number or a character, and steps of many sizes down from a
/// large one. This is for failures that come and go as a number falls.
///
///     a=7000003, where a % 7 must be 3 and a over 1,000   =>   a=1004
void search_small_numbers(gate::Gate& gate);

// In structure.cpp.

/// Deletes halves, quarters and so on of a list or a text. Where its length is bound to a number,
/// that falls with it.
///
///     a=4 list=[3 1 900 2]   =>   a=1 list=[900]
void delete_items(gate::Gate& gate);

/// Replaces a part of a recursive value by one within it.
///
///     {key=1 next={key=2 next={key=3 next=nil}}}   =>   {key=3 next=nil}
void replace_by_descendants(gate::Gate& gate);

/// Puts the items of a list in order, the simplest first.
///
///     [2 0 1]   =>   [0 1 2]
void sort_items(gate::Gate& gate);

/// Moves the items of a list into a later one.
///
///     [[1 2] [3]]   =>   [[1 2 3]]
void join_lists(gate::Gate& gate);

/// Deletes two items that can only go together.
///
///     [5 7 -5]   =>   [7]
void delete_item_pairs(gate::Gate& gate);

/// Exchanges two parts that are alike, so that the simpler comes first.
///
///     [[1] []]   =>   [[] [1]]
void swap_parts(gate::Gate& gate);

/// Moves three branches of a small tree round in a circle, for a shape that no exchange of two can
/// reach while the failure lasts.
///
///     slots=[1 2 nil]   =>   slots=[nil 1 2]
void rotate_subtrees(gate::Gate& gate);

// In numbers.cpp.

/// Lowers a number, and by as much all those of its field that are no less, which keeps their gaps.
///
///     [500 503 510]   =>   [0 3 10]
void shift_numbers(gate::Gate& gate);

/// Lowers two numbers by the same amount.
///
///     a=4000 b=4001   =>   a=10 b=11
void lower_pairs(gate::Gate& gate);

/// Moves an amount from a number to a later one, in the same step or another, so that the first can
/// then be deleted.
///
///     go amount=629; go amount=272   =>   go; go amount=901
void move_amounts(gate::Gate& gate);

// In positions.cpp. A step's plain answers have no structure that the shrinker can see, so these
// passes try the shapes that loops and recursion leave in them.

/// Deletes halves, quarters and so on of a step's answers, and lowers a count before them to match.
///
///     n=4 x=3 x=1 x=900 x=2   =>   n=1 x=900
void delete_answers(gate::Gate& gate);

/// Deletes a few answers from any place, or one answer and a few later ones, as a node of a tree
/// and one of its branches are.
///
///     more=1 x=4 more=1 x=9 more=0   =>   more=1 x=9 more=0
void delete_answer_spans(gate::Gate& gate);

/// Deletes an item, an answer or a step, and lowers the numbers that may be positions after it.
///
///     [0 2 1]   =>   [1 0]
void delete_and_renumber(gate::Gate& gate);

}  // namespace simcheck::detail::shrink::choices
