#include <fmt/ranges.h>

#include <array>
#include <set>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/search/campaign/sandbox.hpp>
#include <simcheck/tools/commands/report.hpp>

namespace simcheck::detail::commands {
namespace {

/// A model's properties by kind. They are stated in code, so only running it can find them.
using PropertyNames = std::array<std::set<std::string>, 4>;

model::Tally survey(const registry::Model& model, campaign::Sandbox& sandbox) {
  try {
    sandbox.refresh();
    return sandbox.ask(campaign::SurveyRequest{{model.name}}).value_or(model::Tally());
  } catch (const base::UsageError&) {
    return {};  // It needs a `--set` before it can run, and its parameters show which.
  }
}

PropertyNames properties_of(const registry::Model& model, campaign::Sandbox& sandbox) {
  PropertyNames names;
  const model::Tally tally = survey(model, sandbox);
  for (std::size_t kind = 0; kind < names.size(); ++kind) {
    for (const auto& [name, count] : tally.properties[kind]) names[kind].insert(name.text());
  }
  std::set<std::string>& always = names[static_cast<std::size_t>(PropertyKind::always)];
  always.emplace(model::replay_property);
  if (model.type->saves_state) always.emplace(model::round_trip_property);
  return names;
}

Json listing_json(const registry::Model& model, const PropertyNames& names) {
  std::set<std::string> all;
  Json by_kind;
  for (std::size_t kind = 0; kind < names.size(); ++kind) {
    all.insert(names[kind].begin(), names[kind].end());
    by_kind[fields::enumerator_names<PropertyKind>()[kind]] = names[kind];
  }
  Json json;
  json["name"] = model.name;
  json["summary"] = model.summary;
  json["parameters"] = json_of(model.type->default_plan);
  json["properties"] = all;
  json["properties_by_kind"] = by_kind;
  json["hooks"] = model.type->hooks;
  json["bugs"] = model.type->bugs;
  return json;
}

template <class Items>
std::string wrapped_row(std::string_view label, const Items& items) {
  if (items.empty()) return {};
  std::string text = fmt::format("  {:<11}", label);
  const std::size_t margin = text.size();
  std::size_t column = margin;
  for (const std::string& item : items) {
    if (column > margin && column + item.size() >= text::text_width) {
      text += '\n' + std::string(column = margin, ' ');
    }
    text += ' ' + text::printable(item);
    column += item.size() + 1;
  }
  return text + '\n';
}

std::string listing_text(const registry::Model& model, const PropertyNames& names) {
  std::vector<std::string> parameters;
  parameters.reserve(model.type->default_plan.items.size());
  for (const Value& field : model.type->default_plan.items) {
    parameters.push_back(fmt::format("{}={}", field.key, text::to_text(field)));
  }
  std::string text =
      text::printable(model.name + (model.summary.empty() ? "" : ": ") + model.summary);
  text += '\n' + wrapped_row("parameters", parameters);
  for (std::size_t kind = 0; kind < names.size(); ++kind) {
    text += wrapped_row(fields::enumerator_names<PropertyKind>()[kind], names[kind]);
  }
  return text + wrapped_row("hooks", model.type->hooks) + wrapped_row("bugs", model.type->bugs);
}

class ListCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("MODEL", "", names_, "The models to list; by default, all");
    arguments.flag("--json", json_, "Print JSON alone");
  }

  Exit run() override {
    process::ForkServer server;
    campaign::Sandbox sandbox(server);
    Json all = Json::array();
    std::vector<std::string> texts;
    for (const registry::Model* model : registry::models_named(names_)) {
      const PropertyNames names = properties_of(*model, sandbox);
      all.push_back(listing_json(*model, names));
      texts.push_back(listing_text(*model, names));
    }
    std::vector<std::string> others;
    for (const registry::Model* model : registry::all_models()) {
      if (model->only_by_name && names_.empty()) others.push_back(model->name);
    }
    if (!others.empty())
      texts.push_back("These run only when they are named:\n" + wrapped_row("", others));
    json_ ? print_json(all) : print(fmt::to_string(fmt::join(texts, "\n")));
    return Exit::passed;
  }

 private:
  std::vector<std::string> names_;
  bool json_ = false;
};

SIMCHECK_COMMAND(ListCommand, "list",
                 "List the models, with their parameters, properties and bugs");

}  // namespace
}  // namespace simcheck::detail::commands
