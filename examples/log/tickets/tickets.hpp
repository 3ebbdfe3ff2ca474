#pragma once

#include <filesystem>
#include <fstream>

// Hands out ticket numbers that must never repeat. It has a bug, which docs/guides/files.md finds
// and mends.

inline int load_counter(const std::filesystem::path& directory) {
  int value = 0;
  std::ifstream(directory / "counter") >> value;
  return value;
}

inline int next_ticket(const std::filesystem::path& directory) {
  const int value = load_counter(directory) + 1;
  std::ofstream(directory / "counter.new") << value << '\n';
  std::filesystem::rename(directory / "counter.new", directory / "counter");
  return value;
}
