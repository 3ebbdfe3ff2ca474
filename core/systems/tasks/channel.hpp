#pragma once

#include <cstddef>
#include <deque>
#include <limits>
#include <optional>
#include <stdexcept>
#include <utility>

#include <simcheck/core/systems/tasks/permits.hpp>
#include <simcheck/core/systems/tasks/shared_variable.hpp>

namespace simcheck {

/// Thrown by sending on a channel that is closed.
class ChannelClosed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A first-in, first-out queue between any number of senders and receivers.
///
/// An item enters or leaves only as its sender or receiver resumes, so a cancelled send has sent
/// nothing, and a cancelled receive has taken nothing.
template <class T>
class Channel {
  class Send;
  class Receive;

 public:
  static constexpr std::size_t unbounded = std::numeric_limits<std::size_t>::max();

  Channel() : Channel("channel") {}

  /// Throws std::invalid_argument for a capacity of 0.
  explicit Channel(Word name, std::size_t capacity = unbounded)
      : room_("room in channel", name, capacity), stock_("an item from channel", name, 0) {
    if (capacity == 0) throw std::invalid_argument("simcheck: a channel needs room for an item");
    if (name.is_number()) {
      throw std::invalid_argument("simcheck: a channel takes its name first, then its capacity");
    }
  }

  /// Waits for room. Throws ChannelClosed if the channel is closed before the item is in.
  [[nodiscard]] Send send(T item) { return Send(*this, std::move(item)); }

  /// Waits for an item. Gives nothing once the channel is closed and no item is left for this task.
  [[nodiscard]] Receive receive() { return Receive(*this); }

  /// False if the channel is full, in which case the item is dropped.
  bool try_send(T item) {
    require_not_closed();
    if (!room_.try_take()) return false;
    put(std::move(item));
    return true;
  }

  std::optional<T> try_receive() { return stock_.try_take() ? take() : std::nullopt; }

  void close() {
    detail::tasks::narrate("closes", room_.name());
    room_.set_open(true);
    stock_.set_open(true);
  }

  [[nodiscard]] std::size_t size() const {
    detail::tasks::note_read(room_.name().key());
    return items_.size();
  }

 private:
  class Send final : public detail::tasks::Acquire {
   public:
    Send(Channel& channel, T item)
        : Acquire(channel.room_), channel_(&channel), item_(std::move(item)) {}

    void result() {
      channel_->require_not_closed();
      channel_->put(std::move(item_));
    }

   private:
    Channel* channel_;
    T item_;
  };

  class Receive final : public detail::tasks::Acquire {
   public:
    explicit Receive(Channel& channel) : Acquire(channel.stock_), channel_(&channel) {}

    std::optional<T> result() {
      return stage() == Stage::granted ? channel_->take() : std::nullopt;
    }

   private:
    Channel* channel_;
  };

  void require_not_closed() const {
    if (room_.is_open()) throw ChannelClosed("channel " + room_.name().text() + " is closed");
  }

  void put(T item) {
    detail::tasks::narrate_value("sends to", room_.name(), item);
    items_.push_back(std::move(item));
    stock_.give();
  }

  std::optional<T> take() {
    std::optional<T> item(std::in_place, std::move(items_.front()));
    items_.pop_front();
    detail::tasks::narrate_value("receives from", room_.name(), *item);
    room_.give();
    return item;
  }

  // Closing opens both, so that no task waits any more.
  detail::tasks::Permits room_;
  detail::tasks::Permits stock_;
  std::deque<T> items_;
};

}  // namespace simcheck
