#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/properties/explore/stateful/exact_names.hpp>

namespace simcheck::detail::explore::stateful {

std::uint64_t ExactNames::name_of(const std::string& identity, std::uint64_t hash) {
  const std::size_t index = hash % shard_count;
  Shard& shard = shards_[index];
  const std::scoped_lock lock(shard.mutex);
  for (auto [entry, end] = shard.entries.equal_range(hash); entry != end; ++entry) {
    if (entry->second.identity == identity) return entry->second.name;
  }
  // Scrambling is a bijection, so the names spread like fingerprints and still all differ.
  const std::uint64_t name = base::scramble(((shard.entries.size() + 1) * shard_count) + index);
  shard.entries.emplace(hash, Entry{identity, name});
  return name;
}

}  // namespace simcheck::detail::explore::stateful
