#pragma once

#include <concepts>
#include <coroutine>
#include <cstdint>
#include <exception>
#include <optional>
#include <source_location>
#include <type_traits>
#include <utility>
#include <variant>

namespace simcheck {

template <class T = void>
class Task;

namespace detail::tasks {

struct SpawnedTask;
template <class T>
struct SpawnedTaskOf;

/// `T`, in a form that a tuple or an optional can hold.
template <class T>
using Storable = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

/// Where a coroutine leaves its result. That is outside its frame, which is freed as it ends.
struct Slot {
  std::exception_ptr exception;
};

template <class T>
struct SlotOf : Slot {
  std::optional<Storable<T>> value;

  Storable<T> take() {
    if (exception) std::rethrow_exception(exception);
    return std::move(*value);
  }
};

/// One coroutine on a task's stack. Frames never resume or destroy each other: the executor does
/// both in a loop, so that depth costs no machine stack in any build.
struct Frame {
  std::coroutine_handle<> handle;
  Frame* caller = nullptr;
  SpawnedTask* task = nullptr;
  Slot* slot = nullptr;
  std::source_location where;  // Of its latest `co_await`; line 0 if that is in our own code.
  std::uint32_t depth = 1;
};

/// Destroys a frame that never started, and any chain of others that it holds as arguments.
void discard(Frame& frame);

/// Puts `callee` on top of its caller, to run next.
void push(Frame& caller, Frame& callee);

[[noreturn]] void refuse_empty_task();

/// The base of all that a task can await. Each has `void suspend(Frame&)` and `result()`.
struct Awaitable {
  /// Our own coroutines never get here, since their promise transforms whatever they await.
  template <class Never = void>
  std::suspend_never operator co_await() const {
    static_assert(!std::is_void_v<Never>,
                  "simcheck: this can be awaited only in a coroutine that returns simcheck::Task");
    return {};
  }
};

template <class A>
concept Simulated = std::derived_from<std::remove_cvref_t<A>, Awaitable>;

/// Awaits a task on the awaiter's own task, as a function call would.
template <class T>
class Call : public Awaitable {
 public:
  explicit Call(Task<T> task) : task_(std::move(task)) {}

  void suspend(Frame& caller) { push(caller, task_.release(slot_)); }
  T result() { return static_cast<T>(slot_.take()); }

 private:
  Task<T> task_;
  SlotOf<T> slot_;
};

template <class A>
struct Awaited {
  using Type = A;
};
template <class T>
struct Awaited<Task<T>> {
  using Type = Call<T>;
};

/// What `co_await` gives for an `A`.
template <class A>
using ResultOf = decltype(std::declval<typename Awaited<A>::Type&>().result());

template <class A>
class Awaiter {
 public:
  Awaiter(A&& awaited, Frame& frame) : awaited_(std::move(awaited)), frame_(&frame) {}

  [[nodiscard]] bool await_ready() const { return false; }
  void await_suspend(std::coroutine_handle<> /*handle*/) { awaited_.suspend(*frame_); }
  ResultOf<A> await_resume() { return awaited_.result(); }

 private:
  typename Awaited<A>::Type awaited_;
  Frame* frame_;
};

/// Awaits in our own coroutines are wrapped in this, so that reports show the user's lines alone.
template <class A>
struct Unlisted {
  explicit Unlisted(A&& inner) : awaited(std::move(inner)) {}
  A awaited;
};

struct PromiseBase : Frame {
  [[nodiscard]] std::suspend_always initial_suspend() const { return {}; }
  [[nodiscard]] std::suspend_always final_suspend() const noexcept { return {}; }
  void unhandled_exception() { slot->exception = std::current_exception(); }

  /// Awaiting uses a task or an operation up, even if it has a name.
  template <class A>
  auto await_transform([[maybe_unused]] A&& awaited,
                       std::source_location place = std::source_location::current()) {
    static_assert(Simulated<A>,
                  "simcheck: a Task can await only tasks and simcheck's operations, such as "
                  "yield() or handle.join(); any other awaitable would leave the simulation");
    where = place;
    if constexpr (Simulated<A>) {
      using Plain = std::remove_reference_t<A>;
      return Awaiter<Plain>(static_cast<Plain&&>(awaited), *this);
    } else {
      return std::suspend_never();
    }
  }

  template <class A>
  Awaiter<A> await_transform(Unlisted<A>&& unlisted) {
    return {std::move(unlisted.awaited), *this};
  }
};

template <class T>
struct Promise : PromiseBase {
  Task<T> get_return_object() { return Task<T>(*this); }

  template <std::convertible_to<T> Given = T>
  void return_value(Given&& given) {
    static_cast<SlotOf<T>*>(slot)->value.emplace(std::forward<Given>(given));
  }
};

template <>
struct Promise<void> : PromiseBase {
  Task<void> get_return_object();
  void return_void() { static_cast<SlotOf<void>*>(slot)->value.emplace(); }
};

}  // namespace detail::tasks

/// What a coroutine returns. It does nothing until it is awaited or spawned, and runs only once.
/// Awaiting it is like a call: no other task gets a turn, and an exception reaches the awaiter.
template <class T>
class [[nodiscard]] Task : public detail::tasks::Awaitable {
  static_assert(!std::is_reference_v<T>, "simcheck: a Task cannot return a reference");

 public:
  using promise_type = detail::tasks::Promise<T>;

  Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  Task& operator=(Task other) noexcept {
    std::swap(frame_, other.frame_);
    return *this;
  }
  ~Task() {
    if (frame_ != nullptr) discard(*frame_);
  }

 private:
  friend promise_type;
  friend class detail::tasks::Call<T>;
  template <class>
  friend struct detail::tasks::SpawnedTaskOf;

  explicit Task(promise_type& promise) : frame_(&promise) {
    promise.handle = std::coroutine_handle<promise_type>::from_promise(promise);
  }

  /// Gives up the frame, which will leave its result in `slot`.
  detail::tasks::Frame& release(detail::tasks::SlotOf<T>& slot) {
    if (frame_ == nullptr) detail::tasks::refuse_empty_task();
    frame_->slot = &slot;
    return *std::exchange(frame_, nullptr);
  }

  detail::tasks::Frame* frame_;
};

namespace detail::tasks {

inline Task<void> Promise<void>::get_return_object() { return Task<void>(*this); }

template <Simulated A>
Task<ResultOf<A>> as_task(A awaited) {
  co_return co_await Unlisted<A>(std::move(awaited));
}

template <class T>
Task<T> as_task(Task<T> task) {
  return task;
}

}  // namespace detail::tasks
}  // namespace simcheck
