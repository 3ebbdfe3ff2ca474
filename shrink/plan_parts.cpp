#include <algorithm>

#include <simcheck/core/kernel/fields/text.hpp>
#include <simcheck/shrink/plan_parts.hpp>

namespace simcheck::detail::shrink {
namespace {

void collect_parts(const Value& value, const fields::Shape& shape, std::vector<std::size_t>& path,
                   std::vector<PlanPart>& parts) {
  if (!shape.shrunk || shape.kind == fields::Shape::Kind::opaque) return;
  parts.push_back({path, &shape});
  if (shape.kind == fields::Shape::Kind::nullable) {
    if (value.kind != Value::Kind::nil) collect_parts(value, shape.parts[0], path, parts);
  } else if (shape.kind == fields::Shape::Kind::variant) {
    collect_parts(value, shape.parts.at(alternative_of(value, shape)), path, parts);
  } else {
    for (std::size_t i = 0; i < value.items.size(); ++i) {
      path.push_back(i);
      collect_parts(value.items[i], shape.parts.at(shape.kind == fields::Shape::Kind::list ? 0 : i),
                    path, parts);
      path.pop_back();
    }
  }
}

}  // namespace

std::vector<PlanPart> shrinkable_parts(const Value& plan, const fields::Shape& shape) {
  std::vector<std::size_t> path;
  std::vector<PlanPart> parts;
  collect_parts(plan, shape, path, parts);
  return parts;
}

base::Int128 integer_of(const Value& value, const fields::Shape& shape) {
  return fields::parse_integer(std::string_view(value.text).substr(shape.prefix.size()))
      .value_or(0);
}

base::Int128 simplest_integer(const fields::Shape& shape) {
  return std::clamp<base::Int128>(0, shape.low, shape.high);
}

std::size_t alternative_of(const Value& value, const fields::Shape& shape) {
  return static_cast<std::size_t>(std::ranges::find(shape.names, value.text) - shape.names.begin());
}

}  // namespace simcheck::detail::shrink
