#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include <simcheck/core/kernel/base/node_id.hpp>

namespace simcheck::detail::cluster {

/// Consecutive nodes, perhaps but for one.
class NodeRange {
 public:
  class Iterator {
   public:
    using value_type = NodeId;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(std::uint32_t index, std::uint32_t skipped)
        : index_(index == skipped ? index + 1 : index), skipped_(skipped) {}

    NodeId operator*() const { return {index_}; }
    Iterator& operator++() { return *this = {index_ + 1, skipped_}; }
    Iterator operator++(int) { return std::exchange(*this, {index_ + 1, skipped_}); }
    bool operator==(const Iterator&) const = default;

   private:
    std::uint32_t index_ = 0;
    std::uint32_t skipped_ = 0;
  };

  NodeRange(std::uint32_t first, std::uint32_t end,
            std::uint32_t skipped = std::numeric_limits<std::uint32_t>::max())
      : first_(first), end_(end), skipped_(skipped) {}

  [[nodiscard]] Iterator begin() const { return {first_, skipped_}; }
  [[nodiscard]] Iterator end() const { return {end_, skipped_}; }
  [[nodiscard]] std::uint32_t size() const {
    return end_ - first_ - (first_ <= skipped_ && skipped_ < end_ ? 1 : 0);
  }

 private:
  std::uint32_t first_;
  std::uint32_t end_;
  std::uint32_t skipped_;
};

}  // namespace simcheck::detail::cluster
