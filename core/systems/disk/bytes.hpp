#pragma once

#include <cstdint>
#include <forward_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/text/value.hpp>

namespace simcheck::detail::disk {

/// The largest file of ext4 with blocks of 4 KiB.
inline constexpr std::uint64_t largest_file = (std::uint64_t{1} << 44) - 4096;

/// The bytes of a file, in which holes take no memory. Most files have none, and are one string.
class Bytes {
 public:
  struct Extent {
    std::uint64_t offset = 0;
    std::string_view bytes;
  };

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Fewer bytes come back at the end of the file. The view lasts until the next change.
  [[nodiscard]] std::string_view view(std::uint64_t offset, std::uint64_t length) const;
  /// The same, but it keeps no copy of a range that has holes.
  [[nodiscard]] std::string_view view(std::uint64_t offset, std::uint64_t length,
                                      std::string& spare) const;
  /// The parts of a range that are not holes, in order.
  [[nodiscard]] std::vector<Extent> extents(std::uint64_t begin, std::uint64_t end) const;

  /// `bytes` must not be a view of this object.
  void write(std::uint64_t offset, std::string_view bytes);
  void resize(std::uint64_t size);
  void assign(std::string_view bytes);

  // A file without holes is saved as plain text, as version 1 saved every file.
  [[nodiscard]] Value to_value() const;
  void from_value(const Value& value);

  void identify(auto& sink) const {
    sink.word(size_);
    sink.word(head_.size());
    sink.bytes(head_.data(), head_.size());
    for (const auto& [offset, page] : pages_) {
      sink.word(offset);
      sink.bytes(page.data(), page.size());
    }
  }

  void pack(auto& packer) const {
    packer.text(head_);
    packer.number(size_ - head_.size());
    if (size_ == head_.size()) return;
    packer.number(pages_.size());
    for (const auto& [offset, page] : pages_) {
      packer.number(offset);
      packer.text(page);
    }
  }

  void unpack(auto& unpacker) {
    assign(unpacker.text());
    size_ += unpacker.number();
    for (std::uint64_t left = size_ == head_.size() ? 0 : unpacker.number(); left > 0; --left) {
      std::string& page = pages_[unpacker.number()];
      page = unpacker.text();
    }
  }

 private:
  /// A shorter gap is filled with zeros, as a file system would fill a block.
  static constexpr std::uint64_t page_size = 4096;

  std::uint64_t size_ = 0;
  std::string head_;                            // The bytes before the first hole.
  std::map<std::uint64_t, std::string> pages_;  // Whole pages beyond the head, by offset.
  mutable std::forward_list<std::pair<std::uint64_t, std::string>> views_;  // Ranges with holes.
};

}  // namespace simcheck::detail::disk
