#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>

#include <simcheck/core/systems/linux/net/socket.hpp>

namespace simcheck::detail::net {
namespace {

/// An option that holds an int. Those that only tune performance are kept and have no effect.
struct PlainOption {
  int level;
  int name;
  int usual = 0;
  bool is_flag = false;
};

constexpr std::array plain_options = {
    PlainOption{SOL_SOCKET, SO_REUSEADDR, 0, true},
    PlainOption{SOL_SOCKET, SO_REUSEPORT, 0, true},
    PlainOption{SOL_SOCKET, SO_KEEPALIVE, 0, true},
    PlainOption{SOL_SOCKET, SO_BROADCAST, 0, true},
    PlainOption{SOL_SOCKET, SO_OOBINLINE, 0, true},
    PlainOption{SOL_SOCKET, SO_PRIORITY},
    PlainOption{SOL_SOCKET, SO_SNDBUF, Port::default_buffer},
    PlainOption{SOL_SOCKET, SO_RCVBUF, Port::default_buffer},
    PlainOption{IPPROTO_IP, IP_TOS},
    PlainOption{IPPROTO_IP, IP_TTL, 64},
    PlainOption{IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, 0, true},
    PlainOption{IPPROTO_TCP, TCP_NODELAY, 0, true},
    PlainOption{IPPROTO_TCP, TCP_CORK, 0, true},
    PlainOption{IPPROTO_TCP, TCP_QUICKACK, 1, true},
    PlainOption{IPPROTO_TCP, TCP_MAXSEG, 1448},
    PlainOption{IPPROTO_TCP, TCP_KEEPIDLE, 7200},
    PlainOption{IPPROTO_TCP, TCP_KEEPINTVL, 75},
    PlainOption{IPPROTO_TCP, TCP_KEEPCNT, 9},
    PlainOption{IPPROTO_TCP, TCP_USER_TIMEOUT},
};

const PlainOption* find_plain_option(int level, int name) {
  const auto* found = std::ranges::find_if(plain_options, [&](const PlainOption& option) {
    return option.level == level && option.name == name;
  });
  return found == plain_options.end() ? nullptr : found;
}

int value_of(const Socket& socket, int level, int name) {
  const auto found = socket.options.find({level, name});
  return found != socket.options.end() ? found->second : find_plain_option(level, name)->usual;
}

/// The errno for a level that this kind of socket lacks, or 0.
int check_level(const Socket& socket, int level, int error_for_udp) {
  if (level != SOL_SOCKET && socket.port().family() == Family::local) return EOPNOTSUPP;
  return level == IPPROTO_TCP && socket.stream() == nullptr ? error_for_udp : 0;
}

Result unknown_option(int level, int name) {
  return unsupported(ENOPROTOOPT, fmt::format("the socket option {} of level {}", name, level));
}

Result set_plain_option(Socket& socket, const PlainOption& option, int value) {
  if (option.is_flag) value = value != 0 ? 1 : 0;
  if (option.level == SOL_SOCKET && (option.name == SO_SNDBUF || option.name == SO_RCVBUF)) {
    // Linux doubles the size, within these bounds.
    const int least = option.name == SO_SNDBUF ? 4608 : 2304;
    value = std::max(2 * static_cast<int>(std::min<unsigned>(value, Port::default_buffer)), least);
  }
  const bool is_of_probes = option.name >= TCP_KEEPIDLE && option.name <= TCP_KEEPCNT;
  if (option.level == IPPROTO_TCP &&
      (value < (is_of_probes ? 1 : 0) || (is_of_probes && value > 32767))) {
    return Result::error(EINVAL);
  }
  socket.options[{option.level, option.name}] = value;

  Port& port = socket.port();
  port.reuses_address = value_of(socket, SOL_SOCKET, SO_REUSEADDR) != 0;
  port.reuses_port = value_of(socket, SOL_SOCKET, SO_REUSEPORT) != 0;
  port.send_buffer = value_of(socket, SOL_SOCKET, SO_SNDBUF);
  port.receive_buffer = value_of(socket, SOL_SOCKET, SO_RCVBUF);
  apply_timer_options(socket);
  return Result::of(0);
}

Result set_option(Context& context, Socket& socket) {
  const int level = context.argument<int>(1);
  const int name = context.argument<int>(2);
  const Address value = context.argument(3);
  const auto size = context.argument<std::uint32_t>(4);
  if (const int error = check_level(socket, level, ENOPROTOOPT)) return Result::error(error);

  if (level == SOL_SOCKET && (name == SO_RCVTIMEO || name == SO_SNDTIMEO)) {
    if (size < sizeof(timeval)) return Result::error(EINVAL);
    const Nanoseconds length = read_length(context.memory, value, 1000);
    if (length < 0) return Result::error(length == -EINVAL ? EDOM : EFAULT);
    (name == SO_RCVTIMEO ? socket.receive_timeout : socket.send_timeout) = length;
    return Result::of(0);
  }
  if (level == SOL_SOCKET && name == SO_LINGER) {
    const std::optional<linger> setting = context.memory.load<linger>(value);
    if (size < sizeof(linger) || !setting) return Result::error(setting ? EINVAL : EFAULT);
    socket.options[{level, name}] = setting->l_onoff != 0 ? setting->l_linger : -1;
    if (socket.stream() != nullptr && socket.port().family() == Family::internet) {
      socket.stream()->resets_on_close = setting->l_onoff != 0 && setting->l_linger == 0;
    }
    return Result::of(0);
  }
  const PlainOption* option = find_plain_option(level, name);
  if (option == nullptr) return unknown_option(level, name);
  const std::optional<int> number = context.memory.load<int>(value);
  if (size < sizeof(int) || !number) return Result::error(number ? EINVAL : EFAULT);
  return set_plain_option(socket, *option, *number);
}

template <class T>
std::string as_bytes(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Empty for an option that is not modelled.
std::string bytes_of_option(Socket& socket, int level, int name) {
  if (find_plain_option(level, name) != nullptr) return as_bytes(value_of(socket, level, name));
  if (level != SOL_SOCKET) return {};
  const bool is_stream = socket.stream() != nullptr;
  const bool is_local = socket.port().family() == Family::local;
  switch (name) {
    case SO_ERROR:
      return as_bytes(socket.port().take_error());
    case SO_TYPE:
      return as_bytes<int>(is_stream ? SOCK_STREAM : SOCK_DGRAM);
    case SO_DOMAIN:
      return as_bytes<int>(is_local ? AF_UNIX : AF_INET);
    case SO_PROTOCOL:
      return as_bytes<int>(is_local ? IPPROTO_IP : (is_stream ? IPPROTO_TCP : IPPROTO_UDP));
    case SO_ACCEPTCONN:
      return as_bytes(is_stream && socket.stream()->is_listening() ? 1 : 0);
    case SO_LINGER: {
      const int seconds = socket.options.try_emplace({level, name}, -1).first->second;
      return as_bytes(linger{seconds >= 0 ? 1 : 0, std::max(seconds, 0)});
    }
    case SO_RCVTIMEO:
    case SO_SNDTIMEO: {
      const Nanoseconds length = name == SO_RCVTIMEO ? socket.receive_timeout : socket.send_timeout;
      return as_bytes(timeval{length / second, length % second / 1000});
    }
    default:
      return {};
  }
}

Result get_option(Context& context, Socket& socket) {
  const int level = context.argument<int>(1);
  const int name = context.argument<int>(2);
  if (const int error = check_level(socket, level, EOPNOTSUPP)) return Result::error(error);
  const std::optional<int> room = context.memory.load<int>(context.argument(4));
  if (!room || *room < 0) return Result::error(room ? EINVAL : EFAULT);
  const std::string bytes = bytes_of_option(socket, level, name);
  if (bytes.empty()) return unknown_option(level, name);
  const int size = std::min(*room, static_cast<int>(bytes.size()));
  const bool stored = context.memory.write(context.argument(3), bytes.data(), size) &&
                      context.memory.store(context.argument(4), size);
  return Result::error(stored ? 0 : EFAULT);
}

}  // namespace

void apply_timer_options(const Socket& socket) {
  Stream* stream = socket.stream();
  if (stream == nullptr) return;
  const auto tcp = [&](int name) { return Nanoseconds{value_of(socket, IPPROTO_TCP, name)}; };
  const Nanoseconds limit = tcp(TCP_USER_TIMEOUT) * millisecond;
  stream->timeout = limit != 0 ? limit : Stream::default_timeout;
  stream->keep_alive(value_of(socket, SOL_SOCKET, SO_KEEPALIVE) * tcp(TCP_KEEPIDLE) * second,
                     limit != 0 ? limit : tcp(TCP_KEEPINTVL) * tcp(TCP_KEEPCNT) * second);
}

void add_socket_option_calls(sys::Table& table) {
  table.add(SYS_setsockopt, with_socket<set_option>);
  table.add(SYS_getsockopt, with_socket<get_option>);
}

}  // namespace simcheck::detail::net
