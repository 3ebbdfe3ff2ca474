#include <algorithm>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/core/kernel/fields/to_value.hpp>
#include <simcheck/core/systems/disk/bytes.hpp>

namespace simcheck::detail::disk {
namespace {

/// How a snapshot holds a file with holes.
struct SparseFile {
  std::uint64_t size = 0;
  std::map<std::uint64_t, std::string> extents;
  SIMCHECK_FIELDS(size, extents)
};

}  // namespace

std::string_view Bytes::view(std::uint64_t offset, std::uint64_t length) const {
  offset = std::min(offset, size_);
  length = std::min(length, size_ - offset);
  for (const auto& [start, bytes] : views_) {
    if (start == offset && bytes.size() == length) return bytes;
  }
  std::string spare;
  const std::string_view bytes = view(offset, length, spare);
  return spare.empty() ? bytes : views_.emplace_front(offset, std::move(spare)).second;
}

std::string_view Bytes::view(std::uint64_t offset, std::uint64_t length, std::string& spare) const {
  offset = std::min(offset, size_);
  length = std::min(length, size_ - offset);
  if (offset + length <= head_.size()) return std::string_view(head_).substr(offset, length);
  spare.assign(length, '\0');
  for (const Extent& extent : extents(offset, offset + length)) {
    extent.bytes.copy(&spare[extent.offset - offset], extent.bytes.size());
  }
  return spare;
}

std::vector<Bytes::Extent> Bytes::extents(std::uint64_t begin, std::uint64_t end) const {
  end = std::min(end, size_);
  std::vector<Extent> found;
  const auto add = [&](std::uint64_t offset, std::string_view bytes) {
    const std::uint64_t from = std::max(begin, offset);
    const std::uint64_t to = std::min(end, offset + bytes.size());
    if (from < to) found.push_back({from, bytes.substr(from - offset, to - from)});
  };
  add(0, head_);
  auto page = pages_.lower_bound(begin - (begin % page_size));
  for (; page != pages_.end() && page->first < end; ++page) add(page->first, page->second);
  return found;
}

void Bytes::write(std::uint64_t offset, std::string_view bytes) {
  views_.clear();
  if (bytes.empty()) return;
  size_ = std::max(size_, offset + bytes.size());
  if (offset == head_.size() && pages_.empty()) {
    head_.append(bytes);
    return;
  }
  while (!bytes.empty()) {
    const std::uint64_t head_limit = pages_.empty() ? size_ : pages_.begin()->first;
    std::uint64_t done = 0;
    if (offset < head_limit && offset <= head_.size() + page_size) {
      done = std::min<std::uint64_t>(bytes.size(), head_limit - offset);
      if (head_.size() < offset + done) head_.resize(offset + done);
      bytes.copy(&head_[offset], done);
    } else {
      const std::uint64_t within = offset % page_size;
      std::string& page = pages_.try_emplace(offset - within, page_size, '\0').first->second;
      done = bytes.copy(&page[within], page_size - within);
    }
    offset += done;
    bytes.remove_prefix(done);
  }
}

void Bytes::resize(std::uint64_t size) {
  views_.clear();
  size_ = size;
  pages_.erase(pages_.lower_bound(size), pages_.end());
  if (pages_.empty()) {
    if (size <= head_.size() + page_size) head_.resize(size);
  } else if (auto& [offset, page] = *pages_.rbegin(); size < offset + page_size) {
    page.resize(size - offset);
    page.resize(page_size);
  }
}

void Bytes::assign(std::string_view bytes) {
  head_ = bytes;
  size_ = head_.size();
  pages_.clear();
  views_.clear();
}

Value Bytes::to_value() const {
  if (size_ == head_.size()) return Value::atom(head_);
  SparseFile file{size_};
  for (const Extent& extent : extents(0, size_)) file.extents[extent.offset] = extent.bytes;
  return simcheck::to_value(file);
}

void Bytes::from_value(const Value& value) {
  if (value.kind == Value::Kind::atom) {
    assign(value.text);
    return;
  }
  SparseFile file;
  simcheck::from_value(value, file);
  if (file.size > largest_file) throw InputError("a file is larger than any can be", value.line);
  assign({});
  size_ = file.size;
  for (auto& [offset, bytes] : file.extents) {
    const bool is_page = offset % page_size == 0 && bytes.size() <= page_size;
    if (offset > size_ || bytes.size() > size_ - offset || offset < head_.size() ||
        (offset != 0 && !is_page)) {
      throw InputError("an extent does not fit its file", value.line);
    }
    if (offset != 0) bytes.resize(page_size);
    (offset == 0 ? head_ : pages_[offset]) = std::move(bytes);
  }
}

}  // namespace simcheck::detail::disk
