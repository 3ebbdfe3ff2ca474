#pragma once

// SIMCHECK_PROPERTY, the generators in simcheck::gen, `Step::draw` and `assume`.

#include <string_view>

#include <simcheck/properties/generate/generators.hpp>
#include <simcheck/properties/generate/plans.hpp>
#include <simcheck/properties/generate/property.hpp>
#include <simcheck/simcheck.hpp>

// simcheck_add_test defines this, and so does <simcheck/gtest.hpp> if it comes first.
#ifdef SIMCHECK_DEFAULT_CORPUS
#include <simcheck/gtest.hpp>
#define SIMCHECK_DETAIL_WITH_TESTS(name, ...)                                                     \
  ::simcheck::detail::gtest::register_tests(__VA_ARGS__, name, SIMCHECK_DEFAULT_CORPUS, __FILE__, \
                                            __LINE__)
#else
#define SIMCHECK_DETAIL_WITH_TESTS(name, ...) __VA_ARGS__
#endif

/// Makes a function of generated arguments a model, with the options of SIMCHECK_MODEL. It returns
/// `bool` or nothing, and may take a `Step&` first. Under simcheck_add_test it is a GoogleTest test
/// too.
///
///     SIMCHECK_PROPERTY("round-trip", [](const Batch& batch) { return decode(encode(batch)) ==
///     batch; });
#define SIMCHECK_PROPERTY(name, ...)                                                        \
  [[maybe_unused]] static const ::simcheck::Registration SIMCHECK_DETAIL_UNIQUE(            \
      simcheck_property_) =                                                                 \
      SIMCHECK_DETAIL_WITH_TESTS(name, ::simcheck::detail::generate::register_property(     \
                                           name, ::simcheck::detail::generate::property_of( \
                                                     name, #__VA_ARGS__, __VA_ARGS__)))

namespace simcheck::detail::generate {

inline Registration register_property(std::string_view name, const PropertyType& property) {
  registry::Model& model = registry::add_model(name, property.type);
  model.explorable = property.explorable;
  return Registration(model);
}

}  // namespace simcheck::detail::generate
