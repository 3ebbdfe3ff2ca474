#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <memory>

#include <simcheck/core/kernel/model/typed_instance.hpp>
#include <simcheck/properties/generate/property.hpp>

namespace simcheck::detail::generate {
namespace {

struct Property {
  Word name;
  std::vector<Word> labels;
  PropertyBody body;
  PropertyType described;
};

struct PropertyModel {
  /// No file holds any of this. It is how the one model class learns which property it runs.
  struct Plan {
    const Property* property = nullptr;
    SIMCHECK_FIELDS()
  };

  explicit PropertyModel(const Plan& plan) : property(plan.property) {}

  void start(Step& step) const { step.declare(PropertyKind::always, property->name); }

  void actions(Actions& enabled) const {
    if (!checked) enabled.add("check");
  }

  void apply(const Action& /*action*/, Step& step) {
    checked = true;
    step.always(property->name, property->body(step, property->labels.data()),
                "the property returned false");
  }

  const Property* property;
  bool checked = false;
  SIMCHECK_FIELDS(checked)
};

bool is_in_identifier(char letter) {
  return letter == '_' || (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z') || static_cast<unsigned char>(letter) >= 0x80;
}

std::string_view without_end_blanks(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// The name in a parameter's declaration; empty if the last word is still part of its type.
std::string_view declared_name(std::string_view declaration) {
  constexpr std::array<std::string_view, 9> type_words = {
      "const", "volatile", "unsigned", "signed", "int", "long", "short", "char", "double"};
  declaration = without_end_blanks(declaration.substr(0, declaration.find('=')));
  std::size_t start = declaration.size();
  while (start > 0 && is_in_identifier(declaration[start - 1])) --start;
  const std::string_view name = declaration.substr(start);
  const std::string_view type = without_end_blanks(declaration.substr(0, start));
  const bool no_type = type.empty() || type.ends_with("::") || type == " const" || type == "const";
  return no_type || std::ranges::count(type_words, name) > 0 ? std::string_view() : name;
}

/// The text of each parameter of a lambda; none if this is no lambda.
std::vector<std::string_view> declarations_in(std::string_view source) {
  if (!source.starts_with('[')) return {};
  std::vector<std::string_view> declarations;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < source.size(); ++i) {
    const char letter = source[i];
    if (depth == 0 && letter == '{') break;
    if (depth == 0 && letter == '(') start = i + 1;
    if (depth == 1 && start > 0 && (letter == ',' || letter == ')')) {
      declarations.push_back(source.substr(start, i - start));
      start = i + 1;
      if (letter == ')') break;
    }
    if (letter == '(' || letter == '[' || letter == '{' || letter == '<') ++depth;
    if (letter == ')' || letter == ']' || letter == '}' || letter == '>') --depth;
  }
  return declarations;
}

}  // namespace

std::vector<std::string> parameter_names(std::string_view source, std::size_t parameters) {
  const std::vector<std::string_view> declarations = declarations_in(source);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < parameters; ++i) {
    const std::string_view name =
        declarations.size() == parameters ? declared_name(declarations[i]) : std::string_view();
    names.push_back(name.empty() ? fmt::format("argument{}", i + 1) : std::string(name));
  }
  return names;
}

const PropertyType& make_property(std::string_view name, std::string_view source,
                                  std::size_t parameters, PropertyBody body) {
  static std::deque<Property> properties;
  Property& property = properties.emplace_back();
  property.name = Word::intern(name);
  for (const std::string& label : parameter_names(source, parameters)) {
    property.labels.push_back(Word::intern(label));
  }
  property.body = std::move(body);
  property.described = {model::describe_model<PropertyModel>(),
                        explorable::describe_explorable<PropertyModel>()};
  const auto plan = std::make_shared<const PropertyModel::Plan>(PropertyModel::Plan{&property});
  property.described.type.create = [plan](const Value& /*plan*/, std::size_t bug) {
    return std::make_unique<model::TypedInstance<PropertyModel>>(plan, bug);
  };
  return property.described;
}

}  // namespace simcheck::detail::generate
