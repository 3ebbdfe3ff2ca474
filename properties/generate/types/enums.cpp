#include <algorithm>
#include <map>

#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/core/kernel/fields/names.hpp>
#include <simcheck/properties/generate/types/enums.hpp>

namespace simcheck::detail::generate {
namespace {

/// The last name or number of each value in "... Values = {ns::E::red, (ns::E)1}]".
std::vector<std::string_view> last_tokens(std::string_view signature) {
  constexpr std::string_view opening = "Values = ";
  signature.remove_prefix(signature.find(opening) + opening.size() + 1);
  std::vector<std::string_view> tokens;
  int depth = 0;
  for (std::size_t i = 0; i < signature.size() && depth >= 0; ++i) {
    const char letter = signature[i];
    if (letter == '(' || letter == '<' || letter == '{') ++depth;
    if (letter == ')' || letter == '>' || letter == '}') --depth;
    if (depth < 0 || (depth == 0 && letter == ',')) {
      const std::size_t start = signature.find_last_of(":) ", i - 1) + 1;
      tokens.push_back(signature.substr(start, i - start));
    }
  }
  return tokens;
}

/// What is left of a number in an integer of `size` bytes.
std::int64_t truncated(std::int64_t number, std::size_t size, bool is_signed) {
  const std::size_t spare_bits = 64 - (8 * size);
  const std::uint64_t top = static_cast<std::uint64_t>(number) << spare_bits;
  return is_signed ? static_cast<std::int64_t>(top) >> spare_bits
                   : static_cast<std::int64_t>(top >> spare_bits);
}

}  // namespace

Enumerators enumerators_in(std::string_view signature, std::size_t size, bool is_signed) {
  const std::vector<std::string_view> tokens = last_tokens(signature);
  std::map<base::Int128, std::pair<std::int64_t, std::string_view>> by_simplicity;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].empty() || tokens[i].find_first_of("-0123456789'") == 0) continue;
    const std::int64_t number = truncated(probed_number(i), size, is_signed);
    const base::Int128 wide = number;
    by_simplicity[wide < 0 ? 1 - (2 * wide) : 2 * wide] = {number, tokens[i]};
  }
  Enumerators found;
  std::vector<std::string_view> identifiers;
  for (const auto& [rank, enumerator] : by_simplicity) {
    found.numbers.push_back(enumerator.first);
    identifiers.push_back(enumerator.second);
  }
  found.names = fields::hyphenated(identifiers);
  return found;
}

}  // namespace simcheck::detail::generate
