#include <cxxabi.h>

#include <cstdlib>
#include <exception>
#include <memory>
#include <typeinfo>

#include <simcheck/core/kernel/model/failure.hpp>

namespace simcheck::detail::model {

std::string demangled(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : type.name();
}

Failure current_exception_failure() {
  const std::string type = demangled(*abi::__cxa_current_exception_type());
  try {
    throw;
  } catch (const std::exception& error) {
    return {std::string(exception_property), error.what(), type};
  } catch (...) {
    return {std::string(exception_property), "an uncaught " + type, type};
  }
}

}  // namespace simcheck::detail::model
