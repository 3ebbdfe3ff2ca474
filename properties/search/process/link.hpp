#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

#include <simcheck/core/kernel/model/heartbeat.hpp>
#include <simcheck/properties/search/process/channel.hpp>
#include <simcheck/properties/search/process/crash.hpp>

namespace simcheck::detail::process {

/// One thread's part of the shared page. It has its cache lines to itself.
struct alignas(64) ThreadPage {
  model::Heartbeat heartbeat;
  std::array<char, 4096> note;  // The thread's own, for whoever looks after its death.
};

/// The memory that a worker and its search both see. It starts as zeros and outlives the worker.
struct SharedPage {
  static constexpr unsigned max_threads = 1024;

  std::atomic<std::uint64_t> run;           // The number of the run in progress.
  std::atomic<bool> stop;                   // The search asks the worker to end its task early.
  std::atomic<unsigned> last_thread;        // The highest index in use in `threads`.
  std::atomic<bool> has_failed;             // The run in progress has failed, as `failure` says.
  std::array<char, 16384> failure;          // Packed.
  std::array<char, 1024> broken_assertion;  // Its message, ended by a zero.
  CrashNote crash;
  std::array<ThreadPage, max_threads> threads;
};

/// What a message from a worker holds. This is its first byte.
enum class MessageKind : char { reply, progress, usage_error, error };

/// One side's end of all that joins a worker to its search.
class Link {
 public:
  Link(Channel messages, MemoryFile page, MemoryFile steps, MemoryFile printed);

  [[nodiscard]] SharedPage& page() const { return *page_; }
  [[nodiscard]] const MemoryFile& page_file() const { return page_file_; }

  Channel channel;
  MemoryFile journal;  // The steps of the run in progress, if the search asked for them.
  MemoryFile output;   // The worker's standard output and error.

 private:
  struct Unmap {
    void operator()(SharedPage* page) const;
  };

  MemoryFile page_file_;
  std::unique_ptr<SharedPage, Unmap> page_;
};

}  // namespace simcheck::detail::process
