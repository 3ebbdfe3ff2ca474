#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/kernel/explorable/explorable.hpp>
#include <simcheck/core/kernel/model/typed_instance.hpp>
#include <simcheck/core/kernel/run/record.hpp>
#include <simcheck/properties/search/learning/small_fields.hpp>

/// Makes a model known to every command and search. Options may follow:
///
///     SIMCHECK_MODEL(Raft, "raft").summary("Leader election and log replication");
#define SIMCHECK_MODEL(Type, name)                                                                 \
  [[maybe_unused]] static const ::simcheck::Registration SIMCHECK_DETAIL_UNIQUE(simcheck_model_) = \
      ::simcheck::detail::registry::register_model<Type>(name)

#define SIMCHECK_DETAIL_UNIQUE(prefix) SIMCHECK_DETAIL_JOIN(prefix, __COUNTER__)
#define SIMCHECK_DETAIL_JOIN(left, right) SIMCHECK_DETAIL_PASTE(left, right)
#define SIMCHECK_DETAIL_PASTE(left, right) left##right

// The program's models, by name.
//
// `SIMCHECK_MODEL` runs before `main`, and adds a `Model` to the registry: the kernel's
// `ModelType`, which can create and run the model without knowing its C++ type, and the options of
// its `Registration`. Commands and searches find models here by the name that the user typed or
// that a record holds. `Plans` (plans.hpp) then gives a model's plans: the default one or generated
// ones, with the fields that `--set` has fixed.
namespace simcheck {

/// Makes the plan of one run from a seed and a size from 0 to 100, or nothing if it gave up.
using PlanSource = std::function<std::optional<Value>(std::uint64_t seed, int size)>;

namespace detail::registry {

/// What a calm run comes to.
struct RunSummary {
  std::uint64_t events = 0;
  std::uint64_t digest = 0;
  std::optional<model::Failure> failure;
  model::Counts counters;
};

/// A model's own way to do `run`. With `jobs`, it runs on that many threads.
using OwnEngine = std::function<RunSummary(const run::Setup&, std::optional<unsigned> jobs)>;

struct Model {
  std::string name;
  std::string summary;
  const model::ModelType* type = nullptr;
  explorable::Explorable explorable;
  PlanSource plans;  // Empty if plans are generated from the field list.
  bool thorough = false;
  bool only_by_name = false;
  bool registered_late = false;   // By a running test, so a new process would not have it.
  bool has_expectations = false;  // It is a GoogleTest test, whose passing checks nobody can count.
  learning::StateReader read_state = nullptr;
  OwnEngine engine;  // Empty for most models.
};

/// The result stays where it is until the program ends.
Model& add_model(std::string_view name, const model::ModelType& type);

/// For SIMCHECK_TEST.
const Model& allow_expectations(std::string_view name);

/// In order of name.
std::vector<const Model*> all_models();

/// Ignores letter case. Null if there is no such model.
const Model* find_model(std::string_view name);

/// For a name that the user typed: throws UsageError, listing the models.
const Model& model_named(std::string_view name);

/// The same for each name. No name means all models but those that are `only_by_name`.
std::vector<const Model*> models_named(const std::vector<std::string>& names);

/// For a planted bug that the user typed: its own spelling, or empty for none. Throws UsageError.
std::string bug_named(const Model& model, std::string_view name);

/// For a set-up read from a file: finds its model, and puts its names and plan in canonical form.
/// Throws InputError if the model, the bug or the plan is wrong.
const Model& resolve(run::Setup& setup);

/// A record as a file has it, without the defaults that `resolve` would fill in again.
std::string record_text(run::Record record);

}  // namespace detail::registry

/// The options of SIMCHECK_MODEL.
class Registration {
 public:
  explicit Registration(detail::registry::Model& model) : model_(&model) {}

  /// One line for `list`.
  Registration& summary(std::string text);

  /// Replaces the generator that the plan's field list gives; see <simcheck/rapidcheck.hpp>.
  Registration& plans(PlanSource source);

  /// Checks snapshot round-trip and replay equality in every run, not in a sample.
  Registration& thorough();

  /// Leaves the model out of commands that name no model. This is for one that cannot run as it
  /// is, because it needs a `--set` or a program that may not be installed.
  Registration& only_by_name();

 private:
  detail::registry::Model* model_;
};

namespace detail::registry {

template <class M>
Registration register_model(std::string_view name, OwnEngine engine = {}) {
  Model& model = add_model(name, model::model_type<M>());
  model.engine = std::move(engine);
  model.read_state = learning::read_state<M>;
  model.explorable = explorable::describe_explorable<M>();
  return Registration(model);
}

}  // namespace detail::registry
}  // namespace simcheck
