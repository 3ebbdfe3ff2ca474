#include <algorithm>
#include <bit>
#include <cstring>

#include <simcheck/core/kernel/explorable/token_stream.hpp>

namespace simcheck::detail::explorable {

void TokenStream::restart(fields::TimeFrame frame) {
  tokens_.clear();
  frame_ = frame;
}

void TokenStream::nodes(std::uint64_t members) {
  add(Kind::open);
  for (; members != 0; members &= members - 1) {
    add(Kind::node, static_cast<std::uint64_t>(std::countr_zero(members)));
    add(Kind::next);
  }
  add(Kind::close);
}

void TokenStream::bytes(const void* data, std::size_t size) {
  for (std::size_t offset = 0; offset < size; offset += sizeof(std::uint64_t)) {
    std::uint64_t chunk = 0;
    std::memcpy(&chunk, static_cast<const char*>(data) + offset,
                std::min(size - offset, sizeof chunk));
    word(chunk);
  }
}

void TokenStream::add(Kind kind, std::uint64_t value) { tokens_.push_back({kind, value}); }

}  // namespace simcheck::detail::explorable
