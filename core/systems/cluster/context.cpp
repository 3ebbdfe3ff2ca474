#include <stdexcept>

#include <simcheck/core/systems/cluster/handlers.hpp>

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

void refuse_node(NodeId node, std::uint32_t count) {
  throw std::out_of_range(
      fmt::format("there is no n{}: the last node is n{}", std::uint64_t{node.index} + 1, count));
}

void refuse_receiver(NodeId from, NodeId to, Word message, std::uint32_t count) {
  throw std::out_of_range(fmt::format("{} sent {} to n{}, but the last node is n{}", show(from),
                                      message.text(), std::uint64_t{to.index} + 1, count));
}

void note_clock_read() {
  if (Step* step = model::CurrentStep::active) step->note_clock_read();
}

void note_never_stable(Check& check, bool by_default) {
  check.warn("settle is 0, so no run stabilises, and what the system checks after that is untried");
  if (by_default) check.declare(PropertyKind::eventually, "after-stabilise");
}

Step& inert_step() {
  thread_local InertStep inert;
  return inert.step();
}

}  // namespace simcheck::detail::cluster

namespace simcheck {

void NodeContext::halt() const {
  if (!alive()) return;
  step().count("halts");
  world_->hosts().halt(self_);
}

DiskIo NodeContext::disk() const {
  if (is_running()) return world_->disk(self_, *outbox_->step());
  thread_local DiskBudget no_faults;
  thread_local Disk unplugged;
  unplugged.fence();
  return unplugged.io(detail::cluster::inert_step(), no_faults);
}

DiskStatus NodeContext::admit_store() const { return disk().admit_store("durable state"); }

void NodeContext::submit_request(Word name, DiskRequest request, Ticks low, Ticks high) const {
  if (!alive()) return;
  detail::world::Submission submission = detail::world::begin_request(std::move(request), disk());
  outbox_->submit(*world_, self_, name, std::move(submission), low, high);
}

}  // namespace simcheck
