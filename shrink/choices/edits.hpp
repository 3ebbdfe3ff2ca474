#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include <simcheck/shrink/gate/values.hpp>

// Ways to simplify one part by itself. They propose through a `Replace`, so that a pass can apply
// each proposal to one part or to all its copies.
namespace simcheck::detail::shrink::choices {

/// Offers a new value for the part, and says whether it was kept.
using Replace = std::function<bool(const fields::Tree&)>;

Replace replacing(const gate::Values& values, std::vector<std::size_t> parts);

/// The simplest value that the part's bounds allow.
fields::Tree simplest(fields::Tree tree);

/// The same structure, with the simplest numbers and choices in it.
fields::Tree with_simplest_leaves(fields::Tree tree);

bool is_simplest(const fields::Tree& tree);

fields::Tree without_items(fields::Tree sequence, std::size_t begin, std::size_t end);

/// Whether the items in [begin, end) are repeated right after it, so that deleting either copy
/// gives the same.
bool are_repeated(const fields::Tree& sequence, std::size_t begin, std::size_t end);

/// For an integer, a real, an alternative or another library's value.
void simplify_itself(const fields::Tree& tree, const Replace& replace);

void search_integer(const fields::Tree& integer, const Replace& replace);
void simplify_real(const fields::Tree& real, const Replace& replace);

/// Passes that try pairs of parts give each this many partners, the nearest. A minimal value
/// seldom has more parts of one kind, and a large one then costs in proportion to its size.
inline constexpr std::size_t most_partners = 16;

/// The parts after `part`, and not within it, that `suits` picks.
std::vector<std::size_t> partners_of(const gate::Values& values, std::size_t part,
                                     const std::function<bool(std::size_t)>& suits);

}  // namespace simcheck::detail::shrink::choices
