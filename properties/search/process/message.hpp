#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <simcheck/core/kernel/fields/pack.hpp>

// Anything with a field list, as bytes for another process of the same program.
namespace simcheck::detail::process {

template <class T>
std::string encode(const T& object) {
  fields::Packer packer(/*portable=*/true);
  fields::pack(packer, object);
  return {reinterpret_cast<const char*>(packer.bytes().data()), packer.size()};
}

/// `bytes` must be all that `encode` gave for the same type.
template <class T>
T decode(std::string_view bytes) {
  fields::Unpacker unpacker(reinterpret_cast<const std::uint8_t*>(bytes.data()));
  T object{};
  fields::unpack(unpacker, object);
  return object;
}

}  // namespace simcheck::detail::process
