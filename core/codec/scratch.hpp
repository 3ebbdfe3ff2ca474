#pragma once

#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <string>

#include <simcheck/core/kernel/base/errors.hpp>

namespace simcheck::detail::codec {

/// A new, empty folder, which goes with all in it when this does.
class Scratch {
 public:
  Scratch() {
    if (::mkdtemp(path_.data()) == nullptr) throw InputError("cannot create").in_file(path_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + '/' + name; }

  [[nodiscard]] std::ptrdiff_t entries() const {
    return std::distance(std::filesystem::directory_iterator(path_), {});
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "simcheck-XXXXXX";
};

}  // namespace simcheck::detail::codec
