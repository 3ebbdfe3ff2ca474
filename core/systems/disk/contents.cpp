#include <algorithm>
#include <span>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/systems/disk/contents.hpp>
#include <simcheck/core/systems/disk/lost_writes.hpp>

namespace simcheck::detail::disk {
namespace {

void apply_write(Bytes& file, const Write& write, std::string_view bytes) {
  if (write.truncates()) {
    file.resize(write.offset);
  } else {
    file.write(write.offset, bytes.substr(0, write.length));
  }
}

}  // namespace

std::string Write::describe(std::string_view file) const {
  if (truncates()) return fmt::format("truncate {} to {} bytes", file, offset);
  return fmt::format("write {}, {} byte{} at {}", file, length, length == 1 ? "" : "s", offset);
}

void FileContents::write(std::uint64_t offset, std::string_view bytes, std::uint32_t step) {
  if (bytes.empty()) return;
  // `bytes` may be a view of this very file, so they are copied before it changes.
  const std::size_t start = unsynced_bytes_.size();
  unsynced_bytes_.append(bytes);
  unsynced_.push_back({offset, bytes.size(), step});
  visible_.write(offset, std::string_view(unsynced_bytes_).substr(start));
}

void FileContents::truncate(std::uint64_t size, std::uint32_t step) {
  if (size == visible_.size()) return;
  unsynced_.push_back({size, 0, step});
  visible_.resize(size);
}

void FileContents::assign(std::string_view bytes) {
  durable_.assign(bytes);
  visible_ = durable_;
  drop(unsynced());
}

void FileContents::sync(std::uint32_t count) {
  SIMCHECK_ASSERT(count <= unsynced_.size());
  std::string_view bytes = unsynced_bytes_;
  for (const Write& write : std::span(unsynced_).first(count)) {
    apply_write(durable_, write, bytes);
    bytes.remove_prefix(write.length);
  }
  drop(count);
}

std::vector<std::uint32_t> FileContents::sync_range(std::uint64_t begin, std::uint64_t end) {
  // A truncation may concern any range, so it is needed, and with it all that came before.
  std::vector<bool> needed(unsynced_.size());
  for (std::size_t index = unsynced_.size(); index-- > 0;) {
    const Write& write = unsynced_[index];
    needed[index] = write.truncates() || (write.offset < end && begin < write.end());
    if (!needed[index]) continue;
    begin = write.truncates() ? 0 : std::min(begin, write.offset);
    end = write.truncates() ? largest_file : std::max(end, write.end());
  }
  const std::vector<Write> writes = std::exchange(unsynced_, {});
  const std::string all_bytes = std::exchange(unsynced_bytes_, {});
  std::string_view bytes = all_bytes;
  std::vector<std::uint32_t> synced;
  for (std::uint32_t index = 0; index < writes.size(); ++index) {
    const Write& write = writes[index];
    if (needed[index]) {
      synced.push_back(index);
      apply_write(durable_, write, bytes);
    } else {
      unsynced_.push_back(write);
      unsynced_bytes_.append(bytes.substr(0, write.length));
    }
    bytes.remove_prefix(write.length);
  }
  return synced;
}

void FileContents::drop(std::uint32_t count) {
  SIMCHECK_ASSERT(count <= unsynced_.size());
  std::uint64_t bytes = 0;
  for (const Write& write : std::span(unsynced_).first(count)) bytes += write.length;
  unsynced_.erase(unsynced_.begin(), unsynced_.begin() + count);
  unsynced_bytes_.erase(0, bytes);
}

void FileContents::lose_power(const PowerLoss& loss, std::string_view name) {
  if (!unsynced_.empty()) {
    const std::size_t kept = loss.step.one_of("writes-kept", unsynced_.size() + 1);
    if (Trace* trace = loss.step.trace()) {
      for (const Write& write : std::span(unsynced_).first(kept)) {
        trace->mark_at(write.step, {}, "kept", write.describe(name));
      }
    }
    sync(static_cast<std::uint32_t>(kept));
  }
  if (!unsynced_.empty()) land_in_part(durable_, unsynced_, unsynced_bytes_, loss, name);
  drop(unsynced());
  visible_ = durable_;
}

void FileContents::flip_a_bit(Step& step) {
  const std::uint64_t offset = step.one_of("rotten-byte", durable_.size());
  const char flipped = static_cast<char>(durable_.view(offset, 1).front() ^ 1);
  durable_.write(offset, {&flipped, 1});
  visible_ = durable_;
}

void FileContents::loaded() const {
  std::uint64_t total = 0;
  for (const Write& write : unsynced_) {
    if (write.offset > largest_file || write.length > largest_file - write.offset) {
      throw InputError("an unsynced write ends beyond the largest size of a file");
    }
    total += write.length;
  }
  if (total != unsynced_bytes_.size()) {
    throw InputError("a file's unsynced bytes do not match its unsynced writes");
  }
}

}  // namespace simcheck::detail::disk
