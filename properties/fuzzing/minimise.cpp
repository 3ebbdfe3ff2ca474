#include <algorithm>
#include <bit>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/properties/fuzzing/minimise.hpp>

namespace simcheck::detail::fuzzing {
namespace {

/// Where each piece starts, then the text's size. A piece ends after one of the separators, or
/// after every byte if there are none.
std::vector<std::size_t> piece_bounds(std::string_view text, std::string_view separators) {
  std::vector<std::size_t> bounds = {0};
  for (std::size_t end = 1; end <= text.size(); ++end) {
    const bool separated = separators.empty() || separators.find(text[end - 1]) != text.npos;
    if (separated || end == text.size()) bounds.push_back(end);
  }
  return bounds;
}

class InputMinimiser {
 public:
  InputMinimiser(std::string input, const std::function<Trial(const std::string&)>& attempt)
      : best_{std::move(input)}, attempt_(&attempt) {}

  MinimisedInput run() {
    for (std::size_t size = best_.bytes.size() + 1; best_.bytes.size() < size;) {
      size = best_.bytes.size();
      for (const std::string_view separators : {"\n", " \t\n", ""}) delete_pieces(separators);
    }
    return best_;
  }

 private:
  void delete_pieces(std::string_view separators) {
    std::vector<std::size_t> bounds = piece_bounds(best_.bytes, separators);
    for (std::size_t count = std::bit_ceil(bounds.size()); count > 0; count /= 2) {
      // From the end, so that a deletion moves no piece that is still to be tried.
      for (std::size_t end = bounds.size() - 1; end > 0 && best_.minimal;) {
        const std::size_t start = end - std::min(end, count);
        try_without(bounds[start], bounds[end]);
        end = start;
      }
      bounds = piece_bounds(best_.bytes, separators);
    }
  }

  void try_without(std::size_t start, std::size_t end) {
    std::string candidate = best_.bytes;
    candidate.erase(start, end - start);
    if (!tried_.insert(base::hash_bytes(candidate)).second) return;
    const Trial trial = (*attempt_)(candidate);
    if (trial == Trial::fails_alike) best_.bytes = std::move(candidate);
    if (trial == Trial::out_of_time) best_.minimal = false;
  }

  MinimisedInput best_;
  const std::function<Trial(const std::string&)>* attempt_;
  std::unordered_set<std::uint64_t> tried_;
};

}  // namespace

MinimisedInput minimise_input(std::string input,
                              const std::function<Trial(const std::string&)>& attempt) {
  return InputMinimiser(std::move(input), attempt).run();
}

}  // namespace simcheck::detail::fuzzing
