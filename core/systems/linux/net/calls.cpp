#include <fcntl.h>

#include <array>
#include <cerrno>

#include <simcheck/core/systems/linux/net/calls.hpp>

namespace simcheck::detail::net {

Result install(Context& context, std::shared_ptr<sys::OpenFile> file, int flags) {
  return Result::of(context.process.descriptors.add(std::move(file), (flags & O_CLOEXEC) != 0));
}

Result install_pair(Context& context, std::shared_ptr<sys::OpenFile> first,
                    std::shared_ptr<sys::OpenFile> other, int flags, Address numbers) {
  const std::array pair = {static_cast<int>(install(context, std::move(first), flags).value),
                           static_cast<int>(install(context, std::move(other), flags).value)};
  if (pair[1] >= 0 && context.memory.store(numbers, pair)) return Result::of(0);
  for (const int number : pair) context.process.descriptors.close(context, number);
  return Result::error(pair[1] < 0 ? EMFILE : EFAULT);
}

Nanoseconds after(Nanoseconds time, Nanoseconds length) {
  Nanoseconds sum = 0;
  return __builtin_add_overflow(time, length, &sum) ? sys::forever : sum;
}

Nanoseconds read_length(sys::Memory& memory, Address address, Nanoseconds unit) {
  const auto given = memory.load<std::array<std::int64_t, 2>>(address);
  if (!given) return -EFAULT;
  const auto [seconds, fraction] = *given;
  if (seconds < 0 || fraction < 0 || fraction >= second / unit) return -EINVAL;
  return seconds >= sys::forever / second ? sys::forever : (seconds * second) + (fraction * unit);
}

bool write_length(sys::Memory& memory, Address address, Nanoseconds length, Nanoseconds unit) {
  return memory.store(address, std::array{length / second, length % second / unit});
}

void add_network_calls(sys::Table& table) {
  add_socket_calls(table);
  add_socket_option_calls(table);
  add_pipe_calls(table);
  add_counter_calls(table);
  add_poll_calls(table);
  add_epoll_calls(table);
}

}  // namespace simcheck::detail::net
