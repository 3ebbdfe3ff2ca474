// Must not compile: each test picks one mistake, and looks for the one error that it earns.

#include <chrono>
#include <vector>

#include <simcheck/core/kernel/model/typed_instance.hpp>

using simcheck::Check;
using simcheck::Step;

struct Base {
#ifdef HOOK_IN_PRIVATE_BASE
  void finish(Check& /*check*/) {}
#endif
};

class Model final : Base {
 public:
  void actions(simcheck::Actions& /*enabled*/) const {}
  void apply(const simcheck::Action& /*action*/, [[maybe_unused]] Step& step) {
#ifdef EQUAL_INCOMPARABLE
    step.equal("same", std::chrono::seconds(1), std::vector{1});
#endif
  }

#if defined(HOOK_TAKES_STEP)
  void check(Step& /*step*/) const {}
#elif defined(HOOK_TAKES_POINTER)
  void start(Step* /*step*/) {}
#elif defined(HOOK_TAKES_MORE)
  void finish(const auto& /*cluster*/, Check& /*check*/) {}
#elif defined(HOOK_OF_ANOTHER_KIND)
  void watch(const Base& /*cluster*/, simcheck::NodeId /*node*/, Step& /*step*/) {}
#elif defined(HOOK_BESIDE_THE_RIGHT_ONE)
  void check(Check& /*check*/) const {}
  void check(Step& /*step*/) const {}
#elif defined(HOOK_IS_PRIVATE)
 private:
  void check(Check& /*check*/) const {}
#endif
};

const auto& type = simcheck::detail::model::model_type<Model>();
