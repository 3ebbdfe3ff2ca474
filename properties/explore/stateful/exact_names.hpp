#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <string>
#include <unordered_map>

namespace simcheck::detail::explore::stateful {

/// Keeps whole states, and gives each a number that no other has. The search uses that number in
/// place of a fingerprint, so nothing else need know the difference. Any thread may call.
class ExactNames {
 public:
  /// Never 0. Equal identities must come with equal hashes; unequal ones may.
  std::uint64_t name_of(const std::string& identity, std::uint64_t hash);

 private:
  static constexpr std::size_t shard_count = 64;

  struct Entry {
    std::string identity;
    std::uint64_t name = 0;
  };

  struct Shard {
    std::mutex mutex;
    std::unordered_multimap<std::uint64_t, Entry> entries;
  };

  std::array<Shard, shard_count> shards_;
};

}  // namespace simcheck::detail::explore::stateful
