#include <algorithm>
#include <utility>

#include <simcheck/properties/generate/foreign.hpp>

namespace simcheck::detail::generate {
namespace {

constexpr std::string_view foreign_tag = "rapidcheck";
constexpr int full_size = 100;  // RapidCheck's nominal size.

}  // namespace

ForeignRecipe ForeignRecipe::from(Source& source) {
  const Source::Foreign foreign = source.begin_foreign();
  if (foreign.recorded == nullptr) {
    return {.seed = foreign.seed, .size = static_cast<int>(foreign.seed % (full_size + 1))};
  }
  const Value& recorded = *foreign.recorded;
  if (recorded.kind != Value::Kind::object || recorded.text != foreign_tag) return {recorded};
  ForeignRecipe recipe;
  const auto load = [&recorded](std::string_view name, auto& member) {
    if (const Value* found = recorded.find(name)) simcheck::from_value(*found, member);
  };
  try {
    load("seed", recipe.seed);
    load("size", recipe.size);
    load("shrinks", recipe.shrinks);
  } catch (const InputError&) {
    source.note_misfit("whole numbers as its seed, size and shrinks", recorded);
  }
  recipe.size = std::clamp(recipe.size, 0, full_size);
  if (const Value* value = recorded.find("value")) {
    recipe.value = *value;
    recipe.value->key.clear();
  }
  return recipe;
}

void ForeignRecipe::record(Source& source, Value shown_value, std::size_t more_shrinks) const {
  Value whole = Value::object(std::string(foreign_tag));
  whole.add("value", std::move(shown_value));
  if (seed) {
    whole.add("seed", to_value(*seed));
    whole.add("size", to_value(size));
    whole.add("shrinks", to_value(shrinks));
  }
  source.end_foreign(std::move(whole), more_shrinks, shrinks.size());
}

}  // namespace simcheck::detail::generate
