#include <tuple>

#include <simcheck/core/systems/parallel/letter.hpp>

namespace simcheck::detail::parallel {

bool LetterEnvelope::precedes(const LetterEnvelope& other) const {
  return std::tie(stamp, serial, purpose) < std::tie(other.stamp, other.serial, other.purpose);
}

}  // namespace simcheck::detail::parallel
