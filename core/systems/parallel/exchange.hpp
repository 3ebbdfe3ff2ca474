#pragma once

#include <atomic>
#include <iterator>
#include <mutex>
#include <vector>

#include <simcheck/core/systems/parallel/global_time.hpp>
#include <simcheck/core/systems/parallel/release.hpp>

namespace simcheck::detail::parallel {

/// Twice a cache line, since processors fetch lines in pairs.
inline constexpr std::size_t unshared_alignment = 128;

/// All that workers share: mailboxes, global time and output. Any thread may call any member.
/// Letters from one worker to another arrive in the order in which they were posted.
template <class U>
class Exchange {
 public:
  Exchange(unsigned workers, Release::Listener listener)
      : mailboxes_(workers), time_(workers), release_(workers, std::move(listener)) {}

  [[nodiscard]] unsigned workers() const { return static_cast<unsigned>(mailboxes_.size()); }

  /// Leaves `letters` empty.
  void post(unsigned worker, std::vector<Letter<U>>& letters) {
    Mailbox& mailbox = mailboxes_[worker];
    const std::scoped_lock lock(mailbox.mutex);
    if (mailbox.letters.empty()) {
      mailbox.letters.swap(letters);
    } else {
      std::ranges::move(letters, std::back_inserter(mailbox.letters));
      letters.clear();
    }
    mailbox.has_mail.store(true, std::memory_order_release);
  }

  [[nodiscard]] bool has_mail(unsigned worker) const {
    return mailboxes_[worker].has_mail.load(std::memory_order_acquire);
  }

  /// `letters` must be empty.
  void collect(unsigned worker, std::vector<Letter<U>>& letters) {
    if (!has_mail(worker)) return;
    Mailbox& mailbox = mailboxes_[worker];
    const std::scoped_lock lock(mailbox.mutex);
    mailbox.letters.swap(letters);
    mailbox.has_mail.store(false, std::memory_order_relaxed);
  }

  [[nodiscard]] std::uint64_t open_round() const { return time_.open_round(); }
  void report(const TimeReport& report) { time_.report(report); }
  [[nodiscard]] Commitment commitment() const { return time_.commitment(); }

  void release(unsigned worker, Stamp bound, Release::Batch& outputs) {
    release_.add(worker, bound, outputs);
  }

 private:
  struct alignas(unshared_alignment) Mailbox {
    std::mutex mutex;
    std::vector<Letter<U>> letters;
    std::atomic<bool> has_mail = false;
  };

  std::vector<Mailbox> mailboxes_;
  GlobalTime time_;
  Release release_;
};

}  // namespace simcheck::detail::parallel
