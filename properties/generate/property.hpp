#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/explorable/explorable.hpp>
#include <simcheck/core/kernel/model/instance.hpp>
#include <simcheck/properties/generate/combinators.hpp>

// A property is a model of one step, `check`, which draws the function's arguments and calls it.
// All properties share one compiled model, so a new one costs the compiler only its arguments.
namespace simcheck::detail::generate {

/// Draws the arguments under their labels, and says whether the property held.
using PropertyBody = std::function<bool(Step& step, const Word* labels)>;

struct PropertyType {
  model::ModelType type;
  explorable::Explorable explorable;
};

/// `source` is the function's source text, from which its parameters' names are read. The result
/// stays where it is until the program ends.
const PropertyType& make_property(std::string_view name, std::string_view source,
                                  std::size_t parameters, PropertyBody body);

/// The names of the parameters in a lambda's text. One that has none is `argument2`, by position.
std::vector<std::string> parameter_names(std::string_view source, std::size_t parameters);

/// What is drawn for a parameter. A view needs something to look at.
template <class T>
struct Owned {
  using Type = T;
};
template <class Letter>
struct Owned<std::basic_string_view<Letter>> {
  using Type = std::basic_string<Letter>;
};
template <class T>
struct Owned<std::span<T>> {
  using Type = std::vector<std::remove_const_t<T>>;
};

template <class Parameter>
concept TakesStep = std::same_as<Parameter, Step&> || std::same_as<Parameter, Check&>;

template <class Parameter>
using ArgumentFor = std::conditional_t<TakesStep<Parameter>, Step&,
                                       typename Owned<std::remove_cvref_t<Parameter>>::Type>;

template <class Parameter>
ArgumentFor<Parameter> argument_for(Step& step, [[maybe_unused]] Word label) {
  if constexpr (TakesStep<Parameter>) {
    return step;
  } else {
    return draw_in_step(step, label, Any<ArgumentFor<Parameter>>());
  }
}

/// Hands an argument over, by reference if the parameter is one or looks at it.
template <class Parameter, class Argument>
decltype(auto) passed(Argument& argument) {
  if constexpr (std::same_as<std::remove_reference_t<Parameter>, Argument> &&
                !std::is_lvalue_reference_v<Parameter>) {
    return std::move(argument);
  } else {
    return (argument);
  }
}

template <class Result, class... Parameters>
struct Signature {
  static constexpr std::size_t parameters = sizeof...(Parameters);

  template <class Function, std::size_t... Index>
  static bool call(Function function, [[maybe_unused]] Step& step,
                   [[maybe_unused]] const Word* labels, std::index_sequence<Index...> /*all*/) {
    // Braces are evaluated from left to right under every compiler, as arguments are not.
    [[maybe_unused]] std::tuple<ArgumentFor<Parameters>...> arguments{
        argument_for<Parameters>(step, labels[Index])...};
    if constexpr (std::same_as<Result, bool>) {
      return function(passed<Parameters>(std::get<Index>(arguments))...);
    } else {
      static_assert(std::is_void_v<Result>, "simcheck: a property returns bool or nothing");
      function(passed<Parameters>(std::get<Index>(arguments))...);
      return true;
    }
  }
};

template <class Result, class... Parameters>
Signature<Result, Parameters...> signature_of(Result (*)(Parameters...));
template <class Result, class Class, class... Parameters>
Signature<Result, Parameters...> signature_of(Result (Class::*)(Parameters...));
template <class Result, class Class, class... Parameters>
Signature<Result, Parameters...> signature_of(Result (Class::*)(Parameters...) const);
template <class Function>
auto signature_of(const Function&) -> decltype(signature_of(&Function::operator()));

/// Each run calls a fresh copy of the function, so a `mutable` lambda carries nothing over.
template <class Function>
const PropertyType& property_of(std::string_view name, std::string_view source, Function function) {
  if constexpr (requires { signature_of(function); }) {
    using Types = decltype(signature_of(function));
    return make_property(
        name, source, Types::parameters, [function](Step& step, const Word* labels) {
          return Types::call(function, step, labels, std::make_index_sequence<Types::parameters>());
        });
  } else {
    static_assert(sizeof(Function) == 0,
                  "simcheck: a property is a function whose parameters have their types written "
                  "out, since those say what to generate: `auto` will not do");
    __builtin_unreachable();
  }
}

}  // namespace simcheck::detail::generate
