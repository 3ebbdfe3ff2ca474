#include <algorithm>
#include <new>
#include <tuple>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/systems/queue/job_queue.hpp>
#include <simcheck/properties/suites/queue/subject.hpp>

namespace simcheck::detail::simlab {
namespace {

thread_local std::optional<std::size_t> successes_left;

template <class T>
struct FallibleAllocator {
  using value_type = T;

  FallibleAllocator() = default;
  template <class Other>
  FallibleAllocator(const FallibleAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    if (successes_left && (*successes_left)-- == 0) {
      successes_left.reset();
      throw std::bad_alloc();
    }
    return std::allocator<T>().allocate(count);
  }
  void deallocate(T* memory, std::size_t count) { std::allocator<T>().deallocate(memory, count); }

  bool operator==(const FallibleAllocator&) const = default;
};

struct RealRules : FirstComeFirstServed {
  template <class T>
  using Allocator = FallibleAllocator<T>;
};

template <class Rules>
class SubjectWith : public Subject {
 public:
  explicit SubjectWith(const Config& config) : queue_(config) {}

  void schedule(const Job& job) override { queue_.schedule(job.tick, job.id); }
  std::optional<Transition> step() override { return queue_.step(); }
  [[nodiscard]] Snapshot snapshot() const override { return queue_.snapshot(); }
  void restore(const Snapshot& state) override { queue_.restore(state); }

 protected:
  /// Edits the state behind validation's back.
  void corrupt(const auto& edit) {
    Snapshot state = queue_.snapshot();
    edit(state);
    queue_ = BasicJobQueue<Rules>::from_valid(state);
  }

 private:
  BasicJobQueue<Rules> queue_;
};

using RealQueue = SubjectWith<RealRules>;

// Bugs in one rule.

struct Lifo : RealRules {
  static std::size_t next_to_serve(std::size_t waiting) { return waiting - 1; }
};

struct ArrivalsFirst : RealRules {
  struct Order {
    bool operator()(const Event& left, const Event& right) const {
      return std::tie(left.tick, right.kind, left.sequence) <
             std::tie(right.tick, left.kind, right.sequence);
    }
  };
};

struct UnstableOrder : RealRules {
  struct Order {
    bool operator()(const Event& left, const Event& right) const {
      return std::tie(left.tick, left.kind, left.id) < std::tie(right.tick, right.kind, right.id);
    }
  };
};

struct LostJob : RealRules {
  static bool may_join(std::size_t waiting) { return waiting < 2; }
};

struct SkipsDraw : RealRules {
  static Tick duration(std::uint32_t& rng, const Config& config) {
    if (config.min_service == config.max_service) return config.min_service;
    return draw_duration(rng, config);
  }
};

struct GlobalRng : RealRules {
  static Tick duration(std::uint32_t& rng, const Config& config) {
    static thread_local std::uint32_t shared = 20'011'985;
    const Tick duration = draw_duration(shared, config);
    rng = shared;
    return duration;
  }
};

// Bugs in one call.

struct SortedWaiting : RealQueue {
  using RealQueue::RealQueue;
  [[nodiscard]] Snapshot snapshot() const override {
    Snapshot state = RealQueue::snapshot();
    std::sort(state.waiting.begin(), state.waiting.end());
    return state;
  }
};

struct ForgetsRng : RealQueue {
  using RealQueue::RealQueue;
  void restore(const Snapshot& state) override {
    RealQueue::restore(state);
    corrupt([](Snapshot& restored) { restored.rng = starting_rng(restored.config.seed); });
  }
};

struct ResetsSequence : RealQueue {
  using RealQueue::RealQueue;
  void restore(const Snapshot& state) override {
    RealQueue::restore(state);
    corrupt([](Snapshot& restored) {
      restored.next_sequence = 0;
      for (const Event& event : restored.events) {
        restored.next_sequence = std::max(restored.next_sequence, event.sequence + 1);
      }
    });
  }
};

struct RefusalCounts : RealQueue {
  using RealQueue::RealQueue;
  void schedule(const Job& job) override {
    try {
      RealQueue::schedule(job);
    } catch (const InputError&) {
      corrupt([](Snapshot& state) { ++state.next_sequence; });
      throw;
    }
  }
};

struct RegistersEarly : RealQueue {
  using RealQueue::RealQueue;
  void schedule(const Job& job) override {
    try {
      RealQueue::schedule(job);
    } catch (const std::bad_alloc&) {
      corrupt([&job](Snapshot& state) {
        state.registered.insert(std::ranges::upper_bound(state.registered, job.id), job.id);
      });
      throw;
    }
  }
};

struct ClearsFirst : RealQueue {
  using RealQueue::RealQueue;
  void restore(const Snapshot& state) override {
    corrupt([](Snapshot& present) { present = starting_state(present.config); });
    RealQueue::restore(state);
  }
};

}  // namespace

std::unique_ptr<Subject> make_subject(Bug bug, const Config& config) {
  switch (bug) {
    case Bug::lifo:
      return std::make_unique<SubjectWith<Lifo>>(config);
    case Bug::arrivals_first:
      return std::make_unique<SubjectWith<ArrivalsFirst>>(config);
    case Bug::unstable_order:
      return std::make_unique<SubjectWith<UnstableOrder>>(config);
    case Bug::lost_job:
      return std::make_unique<SubjectWith<LostJob>>(config);
    case Bug::skips_draw:
      return std::make_unique<SubjectWith<SkipsDraw>>(config);
    case Bug::global_rng:
      return std::make_unique<SubjectWith<GlobalRng>>(config);
    case Bug::sorted_waiting:
      return std::make_unique<SortedWaiting>(config);
    case Bug::forgets_rng:
      return std::make_unique<ForgetsRng>(config);
    case Bug::resets_sequence:
      return std::make_unique<ResetsSequence>(config);
    case Bug::refusal_counts:
      return std::make_unique<RefusalCounts>(config);
    case Bug::registers_early:
      return std::make_unique<RegistersEarly>(config);
    case Bug::clears_first:
      return std::make_unique<ClearsFirst>(config);
    case Bug::none:
      break;
  }
  return std::make_unique<RealQueue>(config);
}

FailingAllocation::FailingAllocation(std::size_t successes_first) {
  successes_left = successes_first;
}

FailingAllocation::~FailingAllocation() { successes_left.reset(); }

}  // namespace simcheck::detail::simlab
