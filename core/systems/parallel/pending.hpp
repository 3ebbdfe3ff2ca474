#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include <simcheck/core/systems/parallel/timing_wheel.hpp>

namespace simcheck::detail::parallel {

/// Messages that wait to be delivered, the earliest first. A message is never moved: it is written,
/// waits and is read in one place, which lasts until it is discarded.
template <class U>
class PendingMessages {
 public:
  [[nodiscard]] bool empty() const { return wheel_->empty(); }
  [[nodiscard]] std::size_t size() const { return wheel_->size(); }
  [[nodiscard]] const Message<U>& top() const { return message_of(wheel_->top()); }

  /// A place for a message, with no contents. It does not wait until it is entered.
  Message<U>& blank() {
    if (free_.empty()) [[unlikely]] {
      return messages_.emplace_back();
    }
    Message<U>& message = *free_.back();
    free_.pop_back();
    return message;
  }

  /// For a message from `blank` or `take`.
  void enter(Message<U>& message) { wheel_->push(&message); }

  /// For a message from elsewhere.
  void add(Message<U>&& message) { enter(blank() = std::move(message)); }

  /// The earliest, to be entered again or discarded.
  Message<U>& take() { return message_of(wheel_->pop()); }

  void discard(Message<U>& message) {
    message.signal = {};
    message.newborn.reset();
    free_.push_back(&message);
  }

  [[nodiscard]] std::vector<Message<U>> in_order() const {
    std::vector<MessageHeader*> headers = wheel_->all();
    std::ranges::sort(headers, [](auto* left, auto* right) { return left->precedes(*right); });
    std::vector<Message<U>> messages;
    messages.reserve(size());
    for (MessageHeader* header : headers) messages.push_back(message_of(header));
    return messages;
  }

 private:
  static Message<U>& message_of(MessageHeader* header) { return *static_cast<Message<U>*>(header); }

  std::unique_ptr<TimingWheel> wheel_ = std::make_unique<TimingWheel>();
  std::deque<Message<U>> messages_;
  std::vector<Message<U>*> free_;
};

}  // namespace simcheck::detail::parallel
