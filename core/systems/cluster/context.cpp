#include <stdexcept>

#include <simcheck/core/systems/cluster/context.hpp>

namespace simcheck::detail::cluster {
namespace {

class InertStep final : private model::ChoiceSource {
 public:
  InertStep() { context_.environment.choices = this; }

  Step& step() { return step_; }

 private:
  std::int64_t answer(const model::ChoiceRequest& request) override { return request.usual; }

  model::Tally tally_;
  model::StepContext context_{tally_};
  Step step_{context_};
};

}  // namespace

void refuse_event(NodeId node, const char* handler, Word event) {
  throw std::logic_error(
      fmt::format("{} has no public {} that takes {}", show(node), handler, event.text()));
}

Step& inert_step() {
  thread_local InertStep inert;
  return inert.step();
}

}  // namespace simcheck::detail::cluster
