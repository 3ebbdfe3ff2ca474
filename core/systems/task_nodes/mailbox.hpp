#pragma once

#include <algorithm>
#include <concepts>
#include <list>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include <simcheck/core/kernel/fields/names.hpp>
#include <simcheck/core/systems/tasks/spawned_task.hpp>

namespace simcheck {

template <class Message>
struct Envelope {
  NodeId from;
  Message message;
};

namespace detail::task_nodes {

/// Messages that have reached a node, and the tasks that wait for one. A message leaves only as its
/// receiver resumes, so a receive that times out has taken nothing.
template <class Message>
class Mailbox {
  struct Receiver : tasks::Operation, tasks::Link<> {
    [[nodiscard]] virtual bool wants(const Envelope<Message>& envelope) const = 0;
    tasks::SpawnedTask* task = nullptr;
  };

 public:
  /// Takes the oldest message of a kind, perhaps from one sender, that `Filter` accepts.
  template <class Kind, class Filter>
  class Receive final : public Receiver {
   public:
    Receive(Mailbox& mailbox, std::optional<NodeId> sender, Filter filter)
        : mailbox_(&mailbox), sender_(sender), filter_(std::move(filter)) {}

    bool begin(tasks::SpawnedTask& waiter) override {
      this->task = &waiter;
      mailbox_->receivers_.move_to_back(*this);
      return attempt(waiter);
    }

    bool attempt(tasks::SpawnedTask& /*waiter*/) override {
      return oldest() != mailbox_->envelopes_.end();
    }

    Envelope<Kind> result() {
      this->unlink();
      const auto envelope = oldest();
      Envelope<Kind> taken{envelope->from, std::move(*as_kind(envelope->message))};
      mailbox_->envelopes_.erase(envelope);
      return taken;
    }

    [[nodiscard]] bool wants(const Envelope<Message>& envelope) const override {
      const Kind* message = as_kind(envelope.message);
      return message != nullptr && sender_.value_or(envelope.from) == envelope.from &&
             filter_(*message);
    }

    [[nodiscard]] std::string awaited() const override {
      const std::string kind(std::same_as<Kind, Message> ? "a message" : fields::type_name<Kind>());
      return sender_ ? kind + " from " + Word(*sender_).text() : kind;
    }

   private:
    /// Null if the message is of another kind.
    static auto* as_kind(auto& message) {
      if constexpr (std::same_as<Kind, Message>) {
        return &message;
      } else {
        return std::get_if<Kind>(&message);
      }
    }

    [[nodiscard]] auto oldest() const {
      return std::ranges::find_if(mailbox_->envelopes_,
                                  [this](const auto& envelope) { return wants(envelope); });
    }

    Mailbox* mailbox_;
    std::optional<NodeId> sender_;
    Filter filter_;
  };

  /// Gives the task that has waited longest for such a message, or null. A task that is ready
  /// already will look for itself.
  tasks::SpawnedTask* deliver(Envelope<Message> envelope) {
    envelopes_.push_back(std::move(envelope));
    for (const Receiver& receiver : receivers_) {
      if (!receiver.task->ready() && receiver.wants(envelopes_.back())) return receiver.task;
    }
    return nullptr;
  }

 private:
  std::list<Envelope<Message>> envelopes_;
  tasks::List<Receiver> receivers_;
};

struct AcceptAny {
  bool operator()(const auto& /*message*/) const { return true; }
};

}  // namespace detail::task_nodes
}  // namespace simcheck
