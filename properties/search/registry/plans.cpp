#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/text/scanner.hpp>
#include <simcheck/properties/generate/plans.hpp>
#include <simcheck/properties/search/registry/plans.hpp>

namespace simcheck::detail::registry {
namespace {

bool is_generated(const fields::Shape& shape) {
  if (!shape.generated || shape.kind == fields::Shape::Kind::opaque) return false;
  return shape.kind != fields::Shape::Kind::object ||
         std::ranges::any_of(shape.parts, is_generated);
}

bool agree_where_fixed(const Value& one, const Value& other, const fields::Shape& shape) {
  if (!shape.shrunk) return one == other;
  if (shape.kind != fields::Shape::Kind::object) return true;
  for (std::size_t i = 0; i < shape.parts.size(); ++i) {
    if (!agree_where_fixed(one.items[i], other.items[i], shape.parts[i])) return false;
  }
  // Optional parameters follow those of the shape, and are all fixed.
  const auto listed = std::ssize(shape.parts);
  return std::equal(one.items.begin() + listed, one.items.end(), other.items.begin() + listed,
                    other.items.end());
}

/// Text needs no quotes here, since the shell has already made it one argument.
Value setting_value(std::string_view text, const fields::Shape& shape) {
  const bool verbatim = shape.kind == fields::Shape::Kind::text && !text.starts_with('"');
  return verbatim ? Value::atom(std::string(text)) : text::parse_value(text);
}

}  // namespace

Plans::Plans(const Model& model, const std::vector<std::string>& settings)
    : model_(&model), shape_(model.type->plan_shape) {
  for (const std::string& text : settings) {
    try {
      add_setting(text);
    } catch (const InputError& error) {
      throw base::UsageError(fmt::format("--set {}: {}", text::excerpt(text), error.cause()));
    }
  }
}

void Plans::add_setting(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) throw InputError("expected KEY=VALUE");
  Setting setting;
  fields::Shape* shape = &shape_;
  fields::Shape optional_shape;
  Value parameters = model_->type->default_plan;
  std::ranges::copy(model_->type->optional_parameters.items, std::back_inserter(parameters.items));
  const Value* value = &parameters;
  for (std::size_t begin = 0; begin <= equals;) {
    const std::size_t end = std::min(text.find('.', begin), equals);
    const std::string name = text.substr(begin, end - begin);
    if (name == "*" && end == equals && value->kind == Value::Kind::object) {
      for (const Value& field : (begin == 0 ? model_->type->default_plan : *value).items) {
        add_setting(fmt::format("{}{}{}{}", text.substr(0, begin), field.key,
                                field.kind == Value::Kind::object ? ".*" : "",
                                text.substr(equals)));
      }
      return;
    }
    const Value* const member = value->find(name);
    if (member == nullptr) {
      std::vector<std::string> names;
      names.reserve(value->items.size());
      for (const Value& known : value->items) names.push_back(known.key);
      throw InputError(
          fmt::format("{} has no parameter {}; it has {}", model_->name, text::excerpt(name),
                      names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))));
    }
    if (shape->kind == fields::Shape::Kind::object) {
      const auto position = static_cast<std::size_t>(member - value->items.data());
      shape = position < shape->parts.size() ? &shape->parts[position] : &optional_shape;
    }
    setting.path.push_back(member->key);
    value = member;
    begin = end + 1;
  }
  shape->generated = shape->shrunk = false;
  setting.value = setting_value(std::string_view(text).substr(equals + 1), *shape);
  setting.value.key = setting.path.back();
  settings_.push_back(std::move(setting));
}

Value Plans::with_settings(Value plan) const {
  for (const Setting& setting : settings_) {
    Value* target = &plan;
    for (const std::string& name : setting.path) {
      Value* const member = target->find(name);
      target = member != nullptr ? member : &target->add(name, Value::object());
    }
    *target = setting.value;
  }
  return model_->type->complete_plan(plan);
}

Value Plans::standard() const {
  try {
    return with_settings(model_->type->default_plan);
  } catch (const InputError& error) {
    throw base::UsageError(fmt::format("{}: {}", model_->name, error.cause()));
  }
}

bool Plans::vary() const { return model_->plans || is_generated(shape_); }

Value Plans::generate(std::uint64_t seed, int size, std::optional<run::PlanOrigin>* origin) const {
  if (!vary()) return standard();
  constexpr int attempts = 1000;
  constexpr int attempts_at_a_size = 8;
  std::string problem = "the generator gave up";
  Random random(seed);
  for (int attempt = 0; attempt < attempts; ++attempt) {
    // No plan at all may be valid at this size.
    if (attempt >= attempts_at_a_size) size = static_cast<int>(random.between(0, full_size));
    const std::uint64_t key = random.next();
    std::optional<Value> plan =
        model_->plans ? model_->plans(key, size)
                      : generate::generate_plan(shape_, model_->type->default_plan, key, size);
    if (origin != nullptr && model_->plans) *origin = {key, size};
    try {
      if (plan) return with_settings(std::move(*plan));
    } catch (const InputError& error) {
      problem = error.cause();
    }
  }
  throw base::UsageError(
      fmt::format("{}: {} (in each of {} generated plans)", model_->name, problem, attempts));
}

shrink::Shrunk Plans::shrink(const run::Record& record, const shrink::Runner& runner,
                             const std::function<bool()>& out_of_budget) const {
  const auto as_recorded = [this](Value plan) -> std::optional<Value> {
    try {
      return model_->type->drop_script(with_settings(std::move(plan)));
    } catch (const InputError&) {
      return std::nullopt;
    }
  };
  return shrink::shrink(record, shape_, runner, out_of_budget,
                        generate::simpler_plans(model_->plans, record.setup.origin, as_recorded));
}

Value Plans::sample(std::uint64_t seed) const {
  // Valid plans may be so rare that one seed finds none.
  constexpr std::uint64_t seeds = 8;
  for (std::uint64_t attempt = 1;; ++attempt) {
    try {
      return generate((seed * seeds) + attempt, full_size);
    } catch (const base::UsageError&) {
      if (attempt == seeds) throw;
    }
  }
}

bool Plans::resemble(const Value& plan) const {
  // A model's own generator may vary the fixed fields too, and only samples can show that.
  const std::uint64_t samples = model_->plans ? 64 : 1;
  for (std::uint64_t seed = 0; seed < samples; ++seed) {
    const Value ours = model_->type->drop_script(sample(seed));
    if (agree_where_fixed(ours, plan, shape_)) return true;
  }
  return false;
}

}  // namespace simcheck::detail::registry
