#pragma once

#include <optional>

#include <simcheck/properties/explore/problem.hpp>

// Quick trials of what a search must take on trust. They catch the usual mistakes in a model, and
// prove nothing. Each throws UsageError, saying what it saw.
namespace simcheck::detail::explore::stateful {

/// That a state, once packed and unpacked, goes on as the original does. It takes random walks,
/// with every kind of choice and fault. Returns the record of the first walk that fails, if any: a
/// search that then passes has merged states that differ.
///
/// Throws explorable::Unsuitable if only the model's own stepper goes astray.
std::optional<run::Record> vet_field_list(const Problem& problem);

/// That states which are the same up to renaming of nodes go on in the same way.
void vet_symmetry(const Problem& problem);

}  // namespace simcheck::detail::explore::stateful
