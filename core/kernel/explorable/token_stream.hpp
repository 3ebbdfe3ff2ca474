#pragma once

#include <cstdint>
#include <vector>

#include <simcheck/core/kernel/fields/identity.hpp>

namespace simcheck::detail::explorable {

/// The sink that keeps a state's whole identity, with its node ids and unordered parts marked, so
/// that compiled code can compare states exactly and permute them.
class TokenStream {
 public:
  /// An unordered part is `open`, then its items, each followed by `next`, then `close`.
  enum class Kind : std::uint8_t { word, node, open, next, close };

  struct Token {
    Kind kind = Kind::word;
    std::uint64_t value = 0;
  };

  void restart(fields::TimeFrame frame);
  [[nodiscard]] const std::vector<Token>& tokens() const { return tokens_; }

  void word(std::uint64_t word) { add(Kind::word, word); }
  void instant(Instant instant) { word(frame_.offset_of(instant)); }
  void node(NodeId node) { add(Kind::node, node.index); }
  void nodes(std::uint64_t members);
  void bytes(const void* data, std::size_t size);

  template <class Items>
  void unordered(const Items& items) {
    add(Kind::open);
    for (const auto& item : items) {
      fields::identify(*this, item);
      add(Kind::next);
    }
    add(Kind::close);
  }

  template <class Items>
  void sorted(const Items& items) {
    unordered(items);
  }

  template <class Items>
  void per_node(const Items& items) {
    add(Kind::open);
    NodeId owner;
    for (const typename Items::value_type& item : items) {
      node(owner);
      fields::identify(*this, item);
      add(Kind::next);
      ++owner.index;
    }
    add(Kind::close);
  }

 private:
  void add(Kind kind, std::uint64_t value = 0);

  std::vector<Token> tokens_;
  fields::TimeFrame frame_;
};

}  // namespace simcheck::detail::explorable
