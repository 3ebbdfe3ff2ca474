#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include <simcheck/core/systems/linux/net/calls.hpp>

namespace simcheck::detail::net {
namespace {

struct Watch {
  /// The events to report now.
  [[nodiscard]] std::uint32_t pending(Context& context) const {
    if (is_spent || !file->is_held()) return 0;
    if ((wanted & EPOLLET) != 0 && seen) {
      const Edges edges = file->edges(context);
      const bool in = edges.in != seen->in;
      const bool out = edges.out != seen->out;
      // A change of state wakes both sides, whatever the watch asks for.
      const bool woken = (in && out) || (in && (wanted & (EPOLLIN | EPOLLRDNORM)) != 0) ||
                         (out && (wanted & (EPOLLOUT | EPOLLWRNORM)) != 0);
      if (!woken) return 0;
    }
    return file->readiness(context) & (wanted | EPOLLERR | EPOLLHUP);
  }

  int number = 0;
  std::shared_ptr<Pollable> file;
  std::uint32_t wanted = 0;
  std::uint64_t data = 0;
  std::optional<Edges> seen = {};  // Nothing until the first look after it was added or changed.
  bool is_spent = false;           // EPOLLONESHOT has fired.
};

class Epoll final : public Pollable {
 public:
  Epoll() : Pollable(O_RDWR) {}

  int change(int operation, Watch watch) {
    const auto old = std::ranges::find_if(watches_, [&watch](const Watch& other) {
      return other.number == watch.number && other.file == watch.file;
    });
    if (operation == EPOLL_CTL_ADD) {
      if (old != watches_.end()) return EEXIST;
      if (const auto* inner = dynamic_cast<const Epoll*>(watch.file.get())) {
        if (inner->contains(*this)) return ELOOP;
      }
      watches_.push_back(std::move(watch));
      return 0;
    }
    if (operation != EPOLL_CTL_MOD && operation != EPOLL_CTL_DEL) return EINVAL;
    if (old == watches_.end()) return ENOENT;
    if (operation == EPOLL_CTL_MOD) {
      *old = std::move(watch);
    } else {
      watches_.erase(old);
    }
    return 0;
  }

  std::vector<epoll_event> collect(Context& context, std::size_t most) {
    std::erase_if(watches_, [](const Watch& watch) { return !watch.file->is_held(); });
    std::vector<epoll_event> events;
    auto watch = watches_.begin();
    for (; watch != watches_.end() && events.size() < most; ++watch) {
      const std::uint32_t pending = watch->pending(context);
      if ((watch->wanted & EPOLLET) != 0) watch->seen = watch->file->edges(context);
      if (pending == 0) continue;
      events.push_back({pending, {.u64 = watch->data}});
      watch->is_spent = (watch->wanted & EPOLLONESHOT) != 0;
    }
    // Those that there was no room for come first next time.
    std::rotate(watches_.begin(), watch, watches_.end());
    return events;
  }

  [[nodiscard]] std::uint32_t readiness(Context& context) const override {
    const auto is_ready = [&context](const Watch& watch) { return watch.pending(context) != 0; };
    return std::ranges::any_of(watches_, is_ready) ? EPOLLIN | EPOLLRDNORM : 0;
  }

  [[nodiscard]] Edges edges(Context& context) const override {
    Edges sum;
    for (const Watch& watch : watches_) {
      const Edges edges = watch.file->edges(context);
      sum.in += 1 + edges.in + edges.out;
    }
    return sum;
  }

  [[nodiscard]] Nanoseconds next_change(Context& context) const override {
    Nanoseconds first = sys::forever;
    for (const Watch& watch : watches_) first = std::min(first, watch.file->next_change(context));
    return first;
  }

 private:
  [[nodiscard]] bool contains(const Epoll& other) const {
    return std::ranges::any_of(watches_, [&other](const Watch& watch) {
      const auto* inner = dynamic_cast<const Epoll*>(watch.file.get());
      return inner == &other || (inner != nullptr && inner->contains(other));
    });
  }

  int closed(Context& /*context*/) override {
    watches_.clear();
    return 0;
  }

  std::vector<Watch> watches_;
};

Result create_epoll(Context& context) {
  const int given = context.argument<int>(0);
  const bool has_flags = context.call.number == SYS_epoll_create1;
  if (has_flags ? (given & ~EPOLL_CLOEXEC) != 0 : given <= 0) return Result::error(EINVAL);
  return install(context, std::make_shared<Epoll>(), has_flags ? given : 0);
}

Result control_epoll(Context& context) {
  const sys::Descriptors& descriptors = context.process.descriptors;
  const int operation = context.argument<int>(1);
  const int number = context.argument<int>(2);
  std::optional<epoll_event> event = epoll_event{};
  if (operation != EPOLL_CTL_DEL) event = context.memory.load<epoll_event>(context.argument(3));
  if (!event) return Result::error(EFAULT);
  if (!descriptors.find(context.argument<int>(0)) || !descriptors.find(number)) {
    return Result::error(EBADF);
  }
  auto file = std::dynamic_pointer_cast<Pollable>(descriptors.find(number));
  if (!file) return Result::error(EPERM);
  auto* epoll = descriptors.find_as<Epoll>(context.argument<int>(0));
  if (epoll == nullptr || epoll == file.get()) return Result::error(EINVAL);
  const std::uint32_t wanted = event->events;
  const std::uint64_t data = event->data.u64;
  return Result::error(epoll->change(operation, {number, std::move(file), wanted, data}));
}

Result wait_on_epoll(Context& context) {
  const Nanoseconds milliseconds = context.argument<int>(3);
  Nanoseconds timeout = milliseconds < 0 ? sys::forever : milliseconds * millisecond;
  if (context.call.number == SYS_epoll_pwait2) {
    const Address given = context.argument(3);
    timeout = given == 0 ? sys::forever : read_length(context.memory, given);
    if (timeout < 0) return Result::of(timeout);
  }
  const sys::Descriptors& descriptors = context.process.descriptors;
  if (!descriptors.find(context.argument<int>(0))) return Result::error(EBADF);
  auto* epoll = descriptors.find_as<Epoll>(context.argument<int>(0));
  if (epoll == nullptr || context.argument<int>(2) <= 0) return Result::error(EINVAL);

  const std::vector<epoll_event> events = epoll->collect(context, context.argument<int>(2));
  if (events.empty()) {
    const Nanoseconds now = context.host.clock().monotonic();
    const Nanoseconds deadline = after(context.call.started.value_or(now), timeout);
    return now >= deadline ? Result::of(0)
                           : Result::blocked(std::min(deadline, epoll->next_change(context)));
  }
  const bool stored =
      context.memory.write(context.argument(1), events.data(), events.size() * sizeof(epoll_event));
  return stored ? Result::of(std::ssize(events)) : Result::error(EFAULT);
}

}  // namespace

void add_epoll_calls(sys::Table& table) {
  table.add(SYS_epoll_create, create_epoll);
  table.add(SYS_epoll_create1, create_epoll);
  table.add(SYS_epoll_ctl, control_epoll);
  table.add(SYS_epoll_wait, wait_on_epoll);
  table.add(SYS_epoll_pwait, wait_on_epoll);
  table.add(SYS_epoll_pwait2, wait_on_epoll);
}

}  // namespace simcheck::detail::net
