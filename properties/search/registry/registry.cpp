#include <fmt/ranges.h>

#include <map>
#include <stdexcept>

#include <simcheck/core/codec/formats.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/search/registry/registry.hpp>

namespace simcheck {
namespace detail::registry {
namespace {

std::map<std::string, Model, std::less<>>& models_by_name() {
  static std::map<std::string, Model, std::less<>> models;
  return models;
}

std::string unknown_model(std::string_view name) {
  std::vector<std::string> names;
  for (const Model* model : all_models()) names.push_back(model->name);
  return fmt::format("unknown model {}: this program has {}", text::excerpt(name),
                     names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", ")));
}

}  // namespace

Model& add_model(std::string_view name, const model::ModelType& type) {
  if (name.empty() || find_model(name) != nullptr) {
    throw std::logic_error(
        fmt::format("simcheck: the model name {} is empty or taken", text::excerpt(name)));
  }
  Model& model = models_by_name()[std::string(name)];
  model.name = name;
  model.type = &type;
  return model;
}

const Model& allow_expectations(std::string_view name) {
  Model& model = models_by_name().at(std::string(name));
  model.has_expectations = true;
  return model;
}

std::vector<const Model*> all_models() {
  std::vector<const Model*> models;
  for (const auto& [name, model] : models_by_name()) models.push_back(&model);
  return models;
}

const Model* find_model(std::string_view name) {
  for (const auto& [known, model] : models_by_name()) {
    if (text::equal_ignoring_case(known, name)) return &model;
  }
  return nullptr;
}

const Model& model_named(std::string_view name) {
  const Model* model = find_model(name);
  if (model == nullptr) throw base::UsageError(unknown_model(name));
  return *model;
}

std::vector<const Model*> models_named(const std::vector<std::string>& names) {
  std::vector<const Model*> models;
  models.reserve(names.size());
  for (const std::string& name : names) models.push_back(&model_named(name));
  if (!names.empty()) return models;
  models = all_models();
  std::erase_if(models, [](const Model* model) { return model->only_by_name; });
  return models;
}

std::string bug_named(const Model& model, std::string_view name) {
  try {
    const std::size_t bug = model.type->bug_number(name);
    return bug == 0 ? "" : model.type->bugs[bug - 1];
  } catch (const InputError& error) {
    throw base::UsageError(fmt::format("{}: {}", model.name, error.cause()));
  }
}

std::string record_text(run::Record record) {
  const Model* model = find_model(record.setup.model);
  if (model != nullptr && model->type->abbreviate_plan != nullptr) {
    record.setup.plan = model->type->abbreviate_plan(record.setup.plan);
  }
  return codec::write_record(record);
}

const Model& resolve(run::Setup& setup) {
  const Model* model = find_model(setup.model);
  if (model == nullptr) throw InputError(unknown_model(setup.model));
  const std::size_t bug = model->type->bug_number(setup.bug);
  setup.model = model->name;
  setup.bug = bug == 0 ? "" : model->type->bugs[bug - 1];
  setup.plan = model->type->complete_plan(setup.plan);
  return *model;
}

}  // namespace detail::registry

Registration& Registration::summary(std::string text) {
  model_->summary = std::move(text);
  return *this;
}

Registration& Registration::plans(PlanSource source) {
  model_->plans = std::move(source);
  return *this;
}

Registration& Registration::only_by_name() {
  model_->only_by_name = true;
  return *this;
}

Registration& Registration::thorough() {
  model_->thorough = true;
  return *this;
}

}  // namespace simcheck
