#include <algorithm>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/systems/disk/contents.hpp>

namespace simcheck::detail::disk {
namespace {

void overwrite(std::string& file, std::uint64_t offset, std::string_view bytes) {
  if (offset == file.size()) {
    file.append(bytes);
    return;
  }
  if (file.size() < offset + bytes.size()) file.resize(offset + bytes.size());
  bytes.copy(&file[offset], bytes.size());
}

/// What is left of a file while the writes that were cut off by a power loss land in part.
class Wreck {
 public:
  Wreck(std::string& file, const Hazards& hazards) : file_(file), hazards_(hazards) {}

  /// One end of the write reaches the disk.
  void tear(std::uint64_t offset, std::string_view bytes, const TearPoints& points) {
    Step& step = hazards_.step;
    const std::uint64_t cut = points[step.one_of("torn-at", points.size())];
    const bool keeps_end = step.flip("torn-end-kept");
    if (keeps_end) {
      land(offset + cut, bytes.substr(cut));
    } else {
      land(offset, bytes.substr(0, cut));
    }
    // A file's size is kept apart from its data, and can get there first.
    const std::uint64_t end = offset + bytes.size();
    if (file_.size() < end && step.flip("size-kept")) grow(end);
    if (!hazards_.settings.powersafe_overwrite) ruin_sector(offset + cut - (keeps_end ? 1 : 0));
  }

  /// Each sector of the write reaches the disk, or does not.
  void scatter(std::uint64_t offset, std::string_view bytes) {
    const std::uint64_t sector = hazards_.settings.sector_size;
    while (!bytes.empty()) {
      const std::string_view piece = bytes.substr(0, sector - (offset % sector));
      if (hazards_.step.flip("sector-kept")) land(offset, piece);
      offset += piece.size();
      bytes.remove_prefix(piece.size());
    }
  }

 private:
  void land(std::uint64_t offset, std::string_view bytes) {
    grow(offset);
    overwrite(file_, offset, bytes);
  }

  void grow(std::uint64_t size) {
    const std::uint64_t old_size = file_.size();
    if (size <= old_size) return;
    file_.resize(size);
    if (hazards_.settings.garbage) fill_with_garbage(old_size, size);
  }

  void ruin_sector(std::uint64_t offset) {
    const std::uint64_t sector = hazards_.settings.sector_size;
    const std::uint64_t start = offset - (offset % sector);
    fill_with_garbage(start, std::min<std::uint64_t>(start + sector, file_.size()));
  }

  /// Garbage depends on its place alone, so it takes no choices.
  void fill_with_garbage(std::uint64_t begin, std::uint64_t end) {
    for (std::uint64_t at = begin; at < end; ++at) {
      file_[at] = static_cast<char>(base::scramble(at + base::golden_gamma));
    }
  }

  std::string& file_;
  const Hazards& hazards_;
};

}  // namespace

void FileContents::write(std::uint64_t offset, std::string_view bytes) {
  if (bytes.empty()) return;
  // `bytes` may be a view of this very file, so they are copied before it changes.
  const std::size_t start = unsynced_bytes_.size();
  unsynced_bytes_.append(bytes);
  unsynced_.push_back({offset, bytes.size()});
  overwrite(visible_, offset, std::string_view(unsynced_bytes_).substr(start));
}

void FileContents::truncate(std::uint64_t size) {
  if (size == visible_.size()) return;
  unsynced_.push_back({size, 0});
  visible_.resize(size);
}

void FileContents::assign(std::string_view bytes) {
  durable_ = bytes;
  visible_ = durable_;
  forget_unsynced();
}

void FileContents::sync() {
  persist(unsynced_.size());
  forget_unsynced();
}

void FileContents::forget_unsynced() {
  unsynced_.clear();
  unsynced_bytes_.clear();
}

std::string_view FileContents::persist(std::size_t count) {
  std::string_view bytes = unsynced_bytes_;
  for (std::size_t index = 0; index < count; ++index) {
    const Change& change = unsynced_[index];
    if (change.length == 0) {
      durable_.resize(change.offset);
    } else {
      overwrite(durable_, change.offset, bytes.substr(0, change.length));
      bytes.remove_prefix(change.length);
    }
  }
  return bytes;
}

void FileContents::lose_power(const Hazards& hazards, std::string_view name) {
  const std::size_t count = unsynced_.size();
  std::size_t next = count == 0 ? 0 : hazards.step.one_of("writes-kept", count + 1);
  std::string_view bytes = persist(next);
  if (next < count) {
    hazards.step.log("{} loses {} of {} unsynced writes", name, count - next, count);
    Wreck wreck(durable_, hazards);
    const Change& first = unsynced_[next];
    const TearPoints points(hazards.settings, first.offset, first.length);
    if (points.size() > 0 && hazards.damages("torn-write")) {
      wreck.tear(first.offset, bytes.substr(0, first.length), points);
      bytes.remove_prefix(first.length);
      ++next;
    } else if (count - next == 1 && points.size() == 0) {
      next = count;  // A lone piece has nothing to overtake.
    }
    if (next < count && hazards.damages("reordered-writes")) {
      for (; next < count; ++next) {
        const Change& change = unsynced_[next];
        if (change.length == 0 && hazards.step.flip("truncation-kept")) {
          durable_.resize(change.offset);
        }
        wreck.scatter(change.offset, bytes.substr(0, change.length));
        bytes.remove_prefix(change.length);
      }
    }
  }
  forget_unsynced();
  visible_ = durable_;
}

void FileContents::rot(Step& step) {
  char& byte = durable_[step.one_of("rotten-byte", durable_.size())];
  byte = static_cast<char>(byte ^ 1);
  visible_ = durable_;
}

void FileContents::loaded() const {
  std::uint64_t total = 0;
  for (const Change& change : unsynced_) {
    if (change.offset > max_file_size || change.length > max_file_size - change.offset) {
      throw InputError("an unsynced write ends beyond the largest size of a file");
    }
    total += change.length;
  }
  if (total != unsynced_bytes_.size()) {
    throw InputError("a file's unsynced bytes do not match its unsynced writes");
  }
}

}  // namespace simcheck::detail::disk
