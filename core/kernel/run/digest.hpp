#pragma once

#include <cstdint>

#include <simcheck/core/kernel/base/time.hpp>
#include <simcheck/core/kernel/base/word_map.hpp>
#include <simcheck/core/kernel/model/action.hpp>

namespace simcheck::detail::run {

/// What one step adds to the digest. `choices` and `outputs` are hashes, and 0 if there were none.
constexpr std::uint64_t step_hash(std::uint64_t action_key, Ticks time, std::uint64_t choices,
                                  std::uint64_t outputs) {
  return base::combine(base::combine(action_key + choices, static_cast<std::uint64_t>(time)),
                       outputs);
}

/// One actor's steps so far.
struct Chain {
  std::uint64_t length = 0;
  std::uint64_t hash = 0;

  constexpr void extend(std::uint64_t step) {
    ++length;
    hash = base::combine(hash, step);
  }
};

/// A hash chain for each actor. Their sum ignores how actors interleave, so that threads can
/// reproduce it.
using Chains = base::WordMap<Chain>;

/// One actor's term of that sum.
constexpr std::uint64_t digest_of(Word actor, const Chain& chain) {
  return chain.length > 0 ? base::scramble(base::combine(actor.key(), chain.hash)) : 0;
}

inline std::uint64_t digest_of(const Chains& chains) {
  std::uint64_t sum = 0;
  for (const auto& [actor, chain] : chains) sum += digest_of(actor, chain);
  return sum;
}

}  // namespace simcheck::detail::run
