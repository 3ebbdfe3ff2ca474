#pragma once

#include <atomic>
#include <iterator>
#include <mutex>
#include <vector>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/parallel/optimistic/global_time.hpp>
#include <simcheck/core/systems/parallel/optimistic/output_merger.hpp>

namespace simcheck::detail::parallel::optimistic {

/// Twice a cache line, since processors fetch lines in pairs.
inline constexpr std::size_t unshared_alignment = 128;

/// All that workers share: mailboxes, global time and output. Any thread may call any member.
/// Messages from one worker to another arrive in the order in which they were posted.
template <class U>
class Exchange {
 public:
  Exchange(unsigned workers, OutputMerger::Listener listener)
      : mailboxes_(workers), time_(workers), merger_(workers, std::move(listener)) {}

  [[nodiscard]] unsigned workers() const { return static_cast<unsigned>(mailboxes_.size()); }

  /// Leaves `messages` empty.
  void post(unsigned worker, std::vector<Message<U>>& messages) {
    Mailbox& mailbox = mailboxes_[worker];
    const std::scoped_lock lock(mailbox.mutex);
    if (mailbox.messages.empty()) {
      mailbox.messages.swap(messages);
    } else {
      std::ranges::move(messages, std::back_inserter(mailbox.messages));
      messages.clear();
    }
    mailbox.has_mail.store(true, std::memory_order_release);
  }

  [[nodiscard]] bool has_mail(unsigned worker) const {
    return mailboxes_[worker].has_mail.load(std::memory_order_acquire);
  }

  void collect(unsigned worker, std::vector<Message<U>>& messages) {
    SIMCHECK_ASSERT(messages.empty());
    if (!has_mail(worker)) return;
    Mailbox& mailbox = mailboxes_[worker];
    const std::scoped_lock lock(mailbox.mutex);
    mailbox.messages.swap(messages);
    mailbox.has_mail.store(false, std::memory_order_relaxed);
  }

  [[nodiscard]] std::uint64_t open_round() const { return time_.open_round(); }
  void report(const TimeReport& report) { time_.report(report); }
  [[nodiscard]] Commitment commitment() const { return time_.commitment(); }

  void release(unsigned worker, Stamp bound, OutputMerger::Batch& outputs) {
    merger_.add(worker, bound, outputs);
  }

 private:
  struct alignas(unshared_alignment) Mailbox {
    std::mutex mutex;
    std::vector<Message<U>> messages;
    std::atomic<bool> has_mail = false;
  };

  std::vector<Mailbox> mailboxes_;
  GlobalTime time_;
  OutputMerger merger_;
};

}  // namespace simcheck::detail::parallel::optimistic
