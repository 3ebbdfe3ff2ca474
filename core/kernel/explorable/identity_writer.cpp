#include <algorithm>

#include <simcheck/core/kernel/explorable/identity_writer.hpp>

namespace simcheck::detail::explorable {

void IdentityWriter::sort_items(std::size_t first) {
  starts_.push_back(packer_.size());
  const std::size_t origin = starts_[first];
  const fields::Bytes written = result().subspan(origin);
  unsorted_.assign(written.begin(), written.end());
  items_.clear();
  for (std::size_t i = first; i + 1 < starts_.size(); ++i) {
    items_.emplace_back(unsorted_.data() + (starts_[i] - origin), starts_[i + 1] - starts_[i]);
  }
  starts_.resize(first);

  std::ranges::sort(items_, std::ranges::lexicographical_compare);
  packer_.truncate(origin);
  word(items_.size());
  for (const fields::Bytes item : items_) packer_.raw(item.data(), item.size());
}

}  // namespace simcheck::detail::explorable
