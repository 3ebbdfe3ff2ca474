#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/systems/queueing/formats/read.hpp>
#include <simcheck/core/systems/queueing/network/layout.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

// What the two readers share.
namespace simcheck::queueing::detail::formats {

/// A word of a format and what it stands for.
template <class T>
using Choices = std::initializer_list<std::pair<std::string_view, T>>;

/// Ignores letter case.
template <class T>
std::optional<T> choose(std::string_view word, Choices<T> choices) {
  for (const auto& [name, meaning] : choices) {
    if (simcheck::detail::text::equal_ignoring_case(word, name)) return meaning;
  }
  return std::nullopt;
}

/// With blanks around it or a plus sign, and `Infinity` too, but never NaN.
std::optional<double> real_from(std::string_view text);

/// A whole number that is not negative and that a double holds exactly.
std::optional<std::size_t> count_from(double number);

/// The same, but `unlimited` for -1 and for what stands for infinity.
std::optional<std::size_t> limit_from(double number);

/// Indices by name. Each function throws InputError.
class Names {
 public:
  explicit Names(std::string_view noun) : noun_(noun) {}

  void add(const std::string& name);
  [[nodiscard]] std::size_t index_of(std::string_view name) const;
  [[nodiscard]] std::size_t size() const { return indices_.size(); }
  [[nodiscard]] bool contains(std::string_view name) const { return indices_.contains(name); }

 private:
  std::string_view noun_;
  std::map<std::string, std::size_t, std::less<>> indices_;
};

/// What a reader has to say of a file that it accepts. Each text is told once, at its first place.
class Warnings {
 public:
  void add(const std::string& place, std::string_view what);
  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  struct Entry {
    std::string first;
    std::size_t places = 0;
  };

  std::vector<Entry> entries_;
  std::map<std::string, std::size_t> positions_;
};

/// Warns of settings that can have no effect where they stand, and of features that the file's own
/// simulator treats in a way that this one does not follow.
void warn_of_settings(const Layout& layout, Warnings& warnings);

/// Reads each trace once, and bounds the memory that the laws of one file take.
class LawStore {
 public:
  explicit LawStore(const TraceLoader& load) : load_(&load) {}

  Law admit(Law law);
  Law trace(const std::string& file);

 private:
  const TraceLoader* load_;
  std::map<std::string, Law> traces_;
  std::size_t numbers_ = 0;
};

/// The limits that both formats give a region. `never` is no limit.
struct RegionLimits {
  explicit RegionLimits(std::size_t classes)
      : jobs(classes, never), memory(classes, never), sizes(classes, 1) {}

  void add_to(Region& region) const;

  std::vector<double> jobs;
  std::vector<double> memory;
  std::vector<double> sizes;
  double total_memory = never;
};

}  // namespace simcheck::queueing::detail::formats
