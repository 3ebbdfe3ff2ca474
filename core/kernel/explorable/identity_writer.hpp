#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <simcheck/core/kernel/fields/identity.hpp>
#include <simcheck/core/kernel/fields/packer.hpp>

namespace simcheck::detail::explorable {

/// The sink that writes a state's identity as compact bytes. Two objects of one type give the same
/// bytes exactly if they are the same state: bookkeeping is left out, and unordered parts are
/// sorted.
class IdentityWriter {
 public:
  void restart(fields::TimeFrame frame = {}) {
    packer_.truncate();
    frame_ = frame;
    met_instant_ = met_bookkeeping_ = false;
  }

  /// Valid until anything more is written.
  [[nodiscard]] fields::Bytes result() const { return packer_.bytes(); }

  /// Whether what was written holds a time other than "never", and whether it left a field out.
  [[nodiscard]] bool met_instant() const { return met_instant_; }
  [[nodiscard]] bool met_bookkeeping() const { return met_bookkeeping_; }

  // As a sink.

  void word(std::uint64_t word) { packer_.number(word); }
  void node(NodeId node) { word(node.index); }
  void bytes(const void* data, std::size_t size) { packer_.raw(data, size); }
  void bookkeeping() { met_bookkeeping_ = true; }

  void instant(Instant instant) {
    met_instant_ = met_instant_ || instant != Instant::never();
    packer_.signed_number(static_cast<std::int64_t>(frame_.offset_of(instant)));
  }

  template <class Items>
  void unordered(const Items& items) {
    const std::size_t outer = starts_.size();
    for (const auto& item : items) {
      starts_.push_back(packer_.size());
      fields::identify(*this, item);
    }
    sort_items(outer);
  }

  template <class Items>
  void sorted(const Items& items) {
    word(items.size());
    for (const auto& item : items) fields::identify(*this, item);
  }

  template <class Items>
  void per_node(const Items& items) {
    fields::identify(*this, items);
  }

 private:
  /// Rewrites the items that begin at `starts_[first]` and after as their number, then themselves
  /// in order.
  void sort_items(std::size_t first);

  fields::Packer packer_;
  fields::TimeFrame frame_;
  bool met_instant_ = false;
  bool met_bookkeeping_ = false;

  std::vector<std::size_t> starts_;  // Of the items of the unordered parts that are being written.
  std::vector<std::uint8_t> unsorted_;
  std::vector<fields::Bytes> items_;
};

}  // namespace simcheck::detail::explorable
