#pragma once

#include <functional>
#include <string_view>
#include <type_traits>

#include <simcheck/core/systems/threads/options.hpp>
#include <simcheck/properties/search/registry/registry.hpp>

namespace simcheck::detail::threads {

registry::Model& add_thread_model(std::string_view name,
                                  std::function<void(const ThreadOptions&)> body,
                                  const ThreadOptions& defaults);

/// The function must return nothing, so that no verdict in its result is passed over.
template <class Function>
Registration register_threads(std::string_view name, Function function,
                              const ThreadOptions& defaults = {}) {
  static_assert(std::is_void_v<std::invoke_result_t<Function&>>,
                "simcheck: a test of threads returns nothing; state properties with "
                "simcheck::Step::current() or assert");
  return Registration(add_thread_model(
      name, [function](const ThreadOptions& /*options*/) mutable { function(); }, defaults));
}

/// What SIMCHECK_THREADS calls. In a GoogleTest program it has the means to add tests too.
struct Registrar {
  template <class Function>
  Registration operator()(std::string_view name, Function function,
                          const ThreadOptions& defaults = {}) const {
    const Registration registration = register_threads(name, function, defaults);
    return add_tests != nullptr ? add_tests(registration, name, corpus, file, line) : registration;
  }

  Registration (*add_tests)(Registration, std::string_view, const char*, const char*,
                            int) = nullptr;
  const char* corpus = nullptr;
  const char* file = nullptr;
  int line = 0;
};

}  // namespace simcheck::detail::threads
