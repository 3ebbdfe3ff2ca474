#include <tuple>

#include <simcheck/core/systems/parallel/message.hpp>

namespace simcheck::detail::parallel {

bool MessageHeader::precedes(const MessageHeader& other) const {
  return std::tie(stamp, serial, purpose) < std::tie(other.stamp, other.serial, other.purpose);
}

}  // namespace simcheck::detail::parallel
