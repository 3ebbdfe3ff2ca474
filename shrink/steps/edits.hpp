#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include <simcheck/core/kernel/run/record.hpp>

// The changes to steps from which passes build their candidates.
namespace simcheck::detail::shrink::steps {

/// The record without the steps, by index, that `doomed` picks.
run::Record without(const run::Record& record, const std::function<bool(std::size_t)>& doomed);

/// Whether each step was caused by one of the `doomed`, directly or not, or is doomed itself.
std::vector<bool> with_effects(const run::Record& record, std::vector<bool> doomed);

/// Makes a step take the newest of the like actions, whatever caused it.
void prefer_newest(run::RecordedStep& step);

/// Puts each of two words in the place of the other, in the steps' arguments.
void swap_arguments(std::span<run::RecordedStep> steps, Word one, Word other);

/// Arguments that may stand for one another: the plain numbers, or the actors of one kind, such as
/// n1 to n5. Only the model's own `Action::actor` makes a word an actor. Any other word that ends
/// in digits, such as `sha256`, is just a name.
struct Family {
  [[nodiscard]] bool has(Word word) const { return word.suffix() && word.stem() == stem; }
  [[nodiscard]] Word member(std::uint64_t number) const;

  std::string_view stem;      // Empty for the plain numbers.
  std::vector<Word> members;  // Those that the steps name, in order of first use.
};

std::vector<Family> families_in(const std::vector<run::RecordedStep>& steps);

/// Renumbers a family as if its members were positions in a list that has lost `count` of them from
/// `first` on. The steps that name those are deleted.
run::Record with_positions_closed(const run::Record& record, const Family& family,
                                  std::uint64_t first, std::uint64_t count);

}  // namespace simcheck::detail::shrink::steps
