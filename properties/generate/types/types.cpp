#include <algorithm>
#include <sstream>

#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/properties/generate/types/any.hpp>
#include <simcheck/properties/generate/types/shown.hpp>

namespace simcheck::detail::generate {

bool draw_bool(Source& source) {
  static const std::vector<std::string> names = {"false", "true"};
  return source.choice(Alternatives::named(names)) == 1;
}

std::string streamed(const void* object, void (*write)(std::ostream&, const void*)) {
  std::ostringstream out;
  write(out, object);
  return out.str();
}

Value shown_enumerator(const Enumerators& enumerators, std::int64_t number) {
  const auto found = std::ranges::find(enumerators.numbers, number);
  return Value::atom(found == enumerators.numbers.end()
                         ? std::to_string(number)
                         : enumerators.names[found - enumerators.numbers.begin()]);
}

std::string name_of_shown(const Value& value) {
  if (value.kind != Value::Kind::atom) return text::to_text(value);
  return value.text == unprintable ? std::string() : value.text;
}

}  // namespace simcheck::detail::generate
