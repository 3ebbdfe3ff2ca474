#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/core/systems/parallel/actor_id.hpp>

namespace simcheck {

Value ActorId::to_value() const { return is_nobody() ? Value() : Value::atom(word().text()); }

void ActorId::from_value(const Value& value) {
  if (value.kind == Value::Kind::nil) {
    number_ = nobody;
    return;
  }
  const std::string_view text = detail::fields::expect_text(value);
  const bool has_prefix = text.starts_with('a') || text.starts_with('A');
  const auto number = detail::text::parse_number<std::uint64_t>(has_prefix ? text.substr(1) : "");
  if (!number || *number > (2 * nobody) + 1) {
    throw InputError("expected an actor, such as a0, found " + detail::text::excerpt(text),
                     value.line);
  }
  number_ = *number;
}

}  // namespace simcheck
