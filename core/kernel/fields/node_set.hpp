#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include <simcheck/core/kernel/base/node_id.hpp>
#include <simcheck/core/kernel/text/value.hpp>

namespace simcheck {

/// A set of the first 64 nodes in one machine word. Unlike a bit mask, it is shown as `[n1 n3]`,
/// and symmetry reduction permutes it.
class NodeSet {
 public:
  static constexpr std::uint32_t capacity = 64;

  /// Throws std::out_of_range past the capacity.
  void insert(NodeId node) {
    if (node.index >= capacity) [[unlikely]] {
      refuse(node);
    }
    bits_ |= bit(node);
  }

  void erase(NodeId node) { bits_ &= ~bit(node); }
  void clear() { bits_ = 0; }

  [[nodiscard]] bool contains(NodeId node) const { return (bits_ & bit(node)) != 0; }
  [[nodiscard]] bool empty() const { return bits_ == 0; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(std::popcount(bits_)); }

  friend bool operator==(NodeSet, NodeSet) = default;

  // What a field list would give.

  [[nodiscard]] Value to_value() const;
  void from_value(const Value& value);
  void pack(auto& packer) const { packer.number(bits_); }
  void unpack(auto& unpacker) { bits_ = unpacker.number(); }

  void identify(auto& sink) const {
    if constexpr (requires { sink.nodes(bits_); }) {
      sink.nodes(bits_);
    } else {
      sink.word(bits_);
    }
  }

 private:
  static std::uint64_t bit(NodeId node) {
    return node.index < capacity ? std::uint64_t{1} << node.index : 0;
  }

  [[noreturn]] static void refuse(NodeId node);

  std::uint64_t bits_ = 0;
};

}  // namespace simcheck
