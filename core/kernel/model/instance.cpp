#include <fmt/ranges.h>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/model/instance.hpp>

namespace simcheck::detail::model {

std::size_t ModelType::bug_number(std::string_view name) const {
  if (name.empty() || text::equal_ignoring_case(name, "none")) return 0;
  for (std::size_t i = 0; i < bugs.size(); ++i) {
    if (text::equal_ignoring_case(bugs[i], name)) return i + 1;
  }
  throw InputError(fmt::format("unknown planted bug {}: expected none{}{}", text::excerpt(name),
                               bugs.empty() ? "" : ", ", fmt::join(bugs, ", ")));
}

}  // namespace simcheck::detail::model
