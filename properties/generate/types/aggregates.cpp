#include <simcheck/properties/generate/types/aggregates.hpp>

namespace simcheck::detail::generate {
namespace {

/// g++ spells an address as "...{(& unbuilt<T>.Unbuilt<T>::object.T::name)}; ...]", and clang as
/// "...{&unbuilt.object.name}]".
std::string_view last_identifier(std::string_view spelling) {
  const std::size_t closing = spelling.rfind('}');
  if (closing == std::string_view::npos) return {};
  spelling = spelling.substr(0, spelling.find_last_not_of(')', closing - 1) + 1);
  return spelling.substr(spelling.find_last_of(".:") + 1);
}

}  // namespace

std::vector<std::string> member_names_in(const std::string_view* spellings, std::size_t count) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view name = last_identifier(spellings[i]);
    const bool usable = !name.empty() && name.find_first_of(" <>(){}&") == std::string_view::npos;
    names.push_back(usable ? std::string(name) : std::to_string(i));
  }
  return names;
}

}  // namespace simcheck::detail::generate
