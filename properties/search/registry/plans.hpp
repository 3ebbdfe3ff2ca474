#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/properties/search/registry/registry.hpp>
#include <simcheck/shrink/shrink.hpp>

namespace simcheck::detail::registry {

/// A model's plans, with some fields fixed by settings such as `nodes=5` or `faults.crashes=0`.
class Plans {
 public:
  static constexpr int full_size = 100;

  /// Throws UsageError for a setting that is malformed or names no field.
  Plans(const Model& model, const std::vector<std::string>& settings);

  /// The default plan with the settings. Throws UsageError if that is not valid.
  [[nodiscard]] Value standard() const;

  /// A valid plan of a size from 0 to `full_size`. Throws UsageError if none can be found. If it
  /// comes from the model's own source, `origin` is set to what that was given.
  [[nodiscard]] Value generate(std::uint64_t seed, int size,
                               std::optional<run::PlanOrigin>* origin = nullptr) const;

  /// Shrinks a record of this model. Its plan stays among those that the model can generate.
  [[nodiscard]] shrink::Shrunk shrink(const run::Record& record, const shrink::Runner& runner,
                                      const std::function<bool()>& out_of_budget) const;

  /// A plan of full size. It tries harder than `generate` before it throws.
  [[nodiscard]] Value sample(std::uint64_t seed) const;

  /// False if `generate` always gives the same.
  [[nodiscard]] bool vary() const;

  /// The plan's shape, in which the settings are neither generated nor shrunk.
  [[nodiscard]] const fields::Shape& shape() const { return shape_; }

  /// Whether a plan is for the same system as ours: it agrees on all that is never shrunk.
  [[nodiscard]] bool resemble(const Value& plan) const;

 private:
  struct Setting {
    std::vector<std::string> path;
    Value value;
  };

  void add_setting(const std::string& text);

  /// Throws InputError if the result is not valid.
  [[nodiscard]] Value with_settings(Value plan) const;

  const Model* model_;
  fields::Shape shape_;
  std::vector<Setting> settings_;
};

}  // namespace simcheck::detail::registry
