#define XXH_INLINE_ALL
#include <xxhash.h>

#include <simcheck/core/kernel/base/hash.hpp>

namespace simcheck::detail::base {

std::uint64_t hash_bytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace simcheck::detail::base
