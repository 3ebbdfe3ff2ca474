#include <algorithm>
#include <string>
#include <vector>

#include <simcheck/core/systems/disk/lost_writes.hpp>

namespace simcheck::detail::disk {
namespace {

class LostWrites {
 public:
  LostWrites(Bytes& file, std::span<const Write> writes, const PowerLoss& loss,
             std::string_view name)
      : file_(file), writes_(writes), loss_(loss), step_(loss.step), name_(name) {}

  void land(std::string_view bytes) {
    std::span<const Write> left = writes_;
    const Write& first = left.front();
    const TearPoints points(loss_.settings, first.offset, first.length);
    if (points.size() > 0 && loss_.damages("torn-write")) {
      tear(first, bytes.substr(0, first.length), points);
      bytes.remove_prefix(first.length);
      left = left.subspan(1);
    }
    // A lone piece has nothing to overtake.
    const bool is_lone_piece = writes_.size() == 1 && points.size() == 0;
    const bool reordered = !left.empty() && !is_lone_piece && loss_.damages("reordered-writes");
    for (const Write& write : left) {
      if (!reordered) {
        tell("lost", write);
      } else if (write.truncates()) {
        keep_or_lose_truncation(write);
      } else {
        scatter(write, bytes.substr(0, write.length));
      }
      bytes.remove_prefix(write.length);
    }
    if (loss_.settings.garbage && !has_old_rules(step_)) let_a_size_arrive();
  }

 private:
  /// One end of the write reaches the disk.
  void tear(const Write& write, std::string_view bytes, const TearPoints& points) {
    const std::uint64_t cut = points[step_.one_of("torn-at", points.size())];
    const bool keeps_end = step_.flip("torn-end-kept");
    if (keeps_end) {
      put(write.offset + cut, bytes.substr(cut));
      tell("torn", write, ": its last {} arrive", write.length - cut);
    } else {
      put(write.offset, bytes.substr(0, cut));
      tell("torn", write, ": its first {} arrive", cut);
    }
    // A file's size is kept apart from its data, and can get there first.
    if (file_.size() < write.end() && step_.flip("size-kept")) keep_size_of(write);
    if (!loss_.settings.powersafe_overwrite) {
      ruin_sector(write, write.offset + cut - (keeps_end ? 1 : 0));
    }
  }

  void keep_or_lose_truncation(const Write& write) {
    const bool kept = step_.flip("truncation-kept");
    if (kept) {
      file_.resize(write.offset);
      superseded_ = static_cast<std::size_t>(&write - writes_.data());
    }
    tell(kept ? Word("kept") : Word("lost"), write);
  }

  /// Each sector of the write reaches the disk, or does not.
  void scatter(const Write& write, std::string_view bytes) {
    const std::uint64_t sector = loss_.settings.sector_size;
    std::uint64_t arrived = 0;
    for (std::uint64_t offset = write.offset; !bytes.empty();) {
      const std::string_view piece = bytes.substr(0, sector - (offset % sector));
      if (step_.flip("sector-kept")) {
        put(offset, piece);
        arrived += piece.size();
      }
      offset += piece.size();
      bytes.remove_prefix(piece.size());
    }
    if (arrived == 0 || arrived == write.length) {
      tell(arrived == 0 ? Word("lost") : Word("kept"), write);
    } else {
      tell("torn", write, ": {} of them arrive, in scattered sectors", arrived);
    }
  }

  void let_a_size_arrive() {
    std::vector<const Write*> growing;
    for (const Write& write : writes_.subspan(superseded_)) {
      if (!write.truncates() && write.end() > file_.size()) growing.push_back(&write);
    }
    if (growing.empty() || !step_.flip("size-without-data")) return;
    keep_size_of(*growing[step_.one_of("size-of-write", growing.size())]);
  }

  void keep_size_of(const Write& write) {
    tell("torn", write, ": the new size arrives, with {} from {} on",
         loss_.settings.garbage ? "garbage" : "zeros", file_.size());
    grow(write.end());
  }

  void put(std::uint64_t offset, std::string_view bytes) {
    grow(offset);
    file_.write(offset, bytes);
  }

  /// Garbage lies where data was to come. A hole that no write touched stays a hole.
  void grow(std::uint64_t size) {
    const std::uint64_t old_size = file_.size();
    if (size <= old_size) return;
    file_.resize(size);
    if (!loss_.settings.garbage) return;
    if (has_old_rules(step_)) {
      fill_with_garbage(old_size, size);
      return;
    }
    for (const Write& write : writes_) {
      fill_with_garbage(std::max(old_size, write.offset), std::min(size, write.end()));
    }
  }

  void ruin_sector(const Write& write, std::uint64_t offset) {
    const std::uint64_t sector = loss_.settings.sector_size;
    const std::uint64_t start = offset - (offset % sector);
    fill_with_garbage(start, std::min(start + sector, file_.size()));
    tell("torn", write, ": it ruins the sector at {}", start);
  }

  /// Garbage depends on its place alone, so it takes no choices.
  void fill_with_garbage(std::uint64_t begin, std::uint64_t end) {
    std::string garbage;
    for (std::uint64_t at = begin; at < end; ++at) {
      garbage += static_cast<char>(base::scramble(at + base::golden_gamma));
    }
    file_.write(begin, garbage);
  }

  template <class... Arguments>
  void tell(Word fate, const Write& write, fmt::format_string<Arguments...> detail = "",
            Arguments&&... arguments) const {
    if (Trace* trace = step_.trace()) {
      trace->mark_at(
          write.step, {}, fate,
          write.describe(name_) + fmt::format(detail, std::forward<Arguments>(arguments)...));
    }
  }

  Bytes& file_;
  std::span<const Write> writes_;
  const PowerLoss& loss_;
  Step& step_;
  std::string_view name_;
  std::size_t superseded_ = 0;  // The writes before the last truncation that has arrived.
};

}  // namespace

void land_in_part(Bytes& file, std::span<const Write> writes, std::string_view bytes,
                  const PowerLoss& loss, std::string_view name) {
  LostWrites(file, writes, loss, name).land(bytes);
}

}  // namespace simcheck::detail::disk
