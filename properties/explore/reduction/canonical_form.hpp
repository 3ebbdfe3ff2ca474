#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <simcheck/core/kernel/explorable/token_stream.hpp>

namespace simcheck::detail::explore::reduction {

/// The canonical form of a state's tokens: unordered parts in one order, and the nodes renamed so
/// that all permutations of a state come out the same.
class CanonicalForm {
 public:
  /// Returns the hash of the canonical form.
  std::uint64_t settle(const explorable::TokenStream& stream);

  /// The whole of the form that was last settled.
  [[nodiscard]] std::string identity() const;

 private:
  using Token = explorable::TokenStream::Token;

  void find_nodes();
  void sort_by_role();
  void find_twins();
  std::uint64_t least_hash();
  void label_by_arrangement();
  bool next_arrangement();

  /// Each reads one item, from `token` up to its `next`, with nodes under their labels.
  std::uint64_t hash_item(const Token*& token) const;
  std::string spell_item(const Token*& token) const;
  [[nodiscard]] std::uint64_t hash() const;

  std::vector<Token> tokens_;  // A node's value is its position in `ids_`.
  std::vector<std::uint64_t> ids_;
  std::vector<std::uint64_t> labels_;
  std::vector<std::uint64_t> best_labels_;

  // Nodes are put in order of role, a hash that no renaming changes. Only nodes with the same role
  // need be tried in several orders, and not even those if they are twins, which can be swapped.
  std::vector<std::uint64_t> roles_;
  std::vector<std::size_t> order_;
  std::vector<std::size_t> ties_;  // Where each stretch of one role ends in `order_`.
  std::vector<std::size_t>
      arrangement_;  // For each place, where its node's twins start in `order_`.
  std::vector<std::size_t> placed_;
};

}  // namespace simcheck::detail::explore::reduction
