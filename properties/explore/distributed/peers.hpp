#pragma once

#include <string>
#include <vector>

#include <simcheck/core/kernel/fields/pack.hpp>
#include <simcheck/properties/ranks/ranks.hpp>

// Packed values between the processes of one search.
namespace simcheck::detail::explore::distributed {

inline const std::uint8_t* start_of(const std::string& message) {
  return reinterpret_cast<const std::uint8_t*>(message.data());
}

inline std::string message_of(const fields::Packer& packer) {
  return {reinterpret_cast<const char*>(packer.bytes().data()), packer.size()};
}

/// Every rank's value, in order of rank. It may have any type that a field may have.
template <class T>
std::vector<T> gather_from_all(ranks::Ranks* ranks, const T& own) {
  if (ranks == nullptr) return {own};
  fields::Packer packer(true);
  pack(packer, own);
  std::vector<T> all;
  for (const std::string& message : ranks->all_gather(message_of(packer))) {
    fields::Unpacker unpacker(start_of(message));
    fields::unpack(unpacker, all.emplace_back());
  }
  return all;
}

}  // namespace simcheck::detail::explore::distributed
