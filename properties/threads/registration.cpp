#include <deque>
#include <utility>

#include <simcheck/core/kernel/base/harness_scope.hpp>
#include <simcheck/core/systems/threads/thread_model.hpp>
#include <simcheck/properties/threads/registration.hpp>

namespace simcheck::detail::threads {

registry::Model& add_thread_model(std::string_view name,
                                  std::function<void(const ThreadOptions&)> body,
                                  const ThreadOptions& defaults) {
  const base::HarnessScope scope;
  static auto& types = *new std::deque<model::ModelType>;
  types.push_back(thread_model_type(std::move(body), defaults));
  registry::Model& model = registry::add_model(name, types.back());
  model.explorable = thread_model_explorable();
  return model;
}

}  // namespace simcheck::detail::threads
