#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Ordinary code that knows nothing of simcheck. It has a bug.

struct Entry {
  std::uint32_t id;
  std::string name;
  bool operator==(const Entry&) const = default;
};

struct Batch {
  std::vector<Entry> entries;
  bool operator==(const Batch&) const = default;
};

/// Seven bits to a byte, the lowest first. A byte's top bit says that another follows.
inline void put_number(std::string& out, std::size_t number) {
  for (; number > 128; number >>= 7) out += static_cast<char>(number | 128);
  out += static_cast<char>(number);
}

inline std::size_t take_number(std::string_view& in) {
  std::size_t number = 0;
  for (int shift = 0; !in.empty() && shift < 64; shift += 7) {
    const auto byte = static_cast<unsigned char>(in[0]);
    in.remove_prefix(1);
    number |= std::size_t{byte & 127U} << shift;
    if (byte < 128) break;
  }
  return number;
}

inline std::string encode(const Batch& batch) {
  std::string out;
  for (const Entry& entry : batch.entries) {
    put_number(out, entry.id);
    put_number(out, entry.name.size());
    out += entry.name;
  }
  return out;
}

inline Batch decode(std::string_view in) {
  Batch batch;
  while (!in.empty()) {
    const auto id = static_cast<std::uint32_t>(take_number(in));
    const std::size_t length = take_number(in);
    batch.entries.push_back({id, std::string(in.substr(0, length))});
    in.remove_prefix(batch.entries.back().name.size());
  }
  return batch;
}
