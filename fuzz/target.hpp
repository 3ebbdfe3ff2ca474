#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string_view>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/text/text.hpp>

/// libFuzzer's own mutations, for a custom mutator to fall back on.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

// What the fuzz targets of readers share.
namespace simcheck::detail::fuzz {

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// An oracle. It aborts, which libFuzzer and the corpus's test both take for a failure.
inline void require(bool holds, std::string_view claim) {
  if (holds) return;
  fmt::print(stderr, "expected that {}\n", text::printable(claim));
  std::abort();
}

/// What `read` returns, or nothing if it refuses its input. Any other exception is a failure.
template <class Read>
auto unless_refused(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// The end of a custom mutator: takes the new text if there is one that fits, else mutates bytes.
inline std::size_t replace_or_mutate(const std::optional<std::string>& text, std::uint8_t* data,
                                     std::size_t size, std::size_t max_size) {
  if (!text || text->size() > max_size) return LLVMFuzzerMutate(data, size, max_size);
  return text->copy(reinterpret_cast<char*>(data), max_size);
}

}  // namespace simcheck::detail::fuzz
