#pragma once

#include <optional>
#include <vector>

#include <simcheck/core/kernel/fields/shape.hpp>
#include <simcheck/core/kernel/fields/tree.hpp>
#include <simcheck/core/kernel/run/record.hpp>

// Plans, plain choices and drawn values all become trees, so that one set of passes serves them.
namespace simcheck::detail::shrink::gate {

/// The plan must be complete. What may not be shrunk is opaque.
fields::Tree tree_of_plan(const Value& plan, const fields::Shape& shape);

/// Nothing if the edited tree has left the shape. Fixed fields are taken from `original`.
std::optional<Value> plan_of_tree(const fields::Tree& tree, const fields::Shape& shape,
                                  const Value& original);

/// Every answer that the step got. A record that was saved from a crash has only the unusual ones.
const std::vector<run::Choice>& all_answers(const run::RecordedStep& step);

fields::Tree tree_of_answers(const run::RecordedStep& step);

/// Numbers the occurrences of each label anew, so that later answers move up after a deletion.
std::vector<run::Choice> choices_of_tree(const fields::Tree& answers);

base::Int128 simplest_integer(const fields::Tree& tree);
double simplest_real(const fields::Tree& tree);
double real_of(const fields::Tree& tree);

/// A list or a text: something from which items can be deleted.
bool is_sequence(const fields::Tree& tree);

/// Whether one could stand in the other's place, as far as their outsides show.
bool are_alike(const fields::Tree& one, const fields::Tree& other);

}  // namespace simcheck::detail::shrink::gate
