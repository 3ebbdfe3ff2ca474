#include <fmt/format.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include <algorithm>
#include <cstring>

#include <simcheck/core/systems/linux/net/socket.hpp>

namespace simcheck::detail::net {
namespace {

constexpr int creation_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;
constexpr std::size_t start_of_path = offsetof(sockaddr_un, sun_path);

NetworkHost& host_of(const Context& context) { return static_cast<NetworkHost&>(context.host); }

bool names_a_file(const Endpoint& endpoint) { return endpoint.path.starts_with('/'); }

/// A `sockaddr` of the caller's.
struct GivenAddress {
  int error = 0;
  std::optional<Endpoint> endpoint = {};  // Nothing for AF_UNSPEC.
};

GivenAddress read_address(Context& context, const Socket& socket, Address address,
                          std::uint32_t size) {
  std::string bytes(std::min<std::size_t>(size, sizeof(sockaddr_storage)), '\0');
  if (size > bytes.size() || size < sizeof(sa_family_t)) return {EINVAL};
  if (!context.memory.read(address, bytes.data(), size)) return {EFAULT};
  sockaddr_in internet = {};
  std::memcpy(&internet, bytes.data(), std::min(sizeof internet, bytes.size()));
  if (internet.sin_family == AF_UNSPEC) return {};

  if (socket.port().family() == Family::internet) {
    if (size < sizeof internet) return {EINVAL};
    if (internet.sin_family != AF_INET) return {EAFNOSUPPORT};
    return {0, Endpoint{ntohl(internet.sin_addr.s_addr), ntohs(internet.sin_port)}};
  }
  if (internet.sin_family != AF_UNIX || size == start_of_path) return {EINVAL};
  std::string path = bytes.substr(start_of_path);
  if (path[0] != '\0') {
    path.resize(std::strlen(path.c_str()));
    while (path.starts_with("./")) path.erase(0, 2);
    if (!path.starts_with('/')) path.insert(0, context.process.directory + '/');
  }
  return {0, Endpoint{.path = std::move(path)}};
}

std::string bytes_of(const Endpoint& endpoint, Family family) {
  if (family == Family::internet) {
    const sockaddr_in address = {AF_INET, htons(endpoint.port), {htonl(endpoint.address)}};
    return {reinterpret_cast<const char*>(&address), sizeof address};
  }
  std::string bytes = {AF_UNIX, 0};
  bytes += endpoint.path;
  return names_a_file(endpoint) ? bytes + '\0' : bytes;
}

/// Stores as much of an address as there is room for, and then its whole size.
int write_address(Context& context, std::string_view bytes, Address address, Address size) {
  const std::optional<int> room = context.memory.load<int>(size);
  if (room && *room < 0) return EINVAL;
  const bool stored =
      room &&
      context.memory.write(address, bytes.data(), std::min<std::size_t>(*room, bytes.size())) &&
      context.memory.store(size, static_cast<int>(bytes.size()));
  return stored ? 0 : EFAULT;
}

/// Nothing if such a socket can be made.
std::optional<Result> refusal_of_socket(const Context& context) {
  const int family = context.argument<int>(0);
  const int type = context.argument<int>(1) & ~creation_flags;
  const int protocol = context.argument<int>(2);
  if (type < 0 || type > SOCK_PACKET) return Result::error(EINVAL);
  if (family == AF_INET6) return unsupported(EAFNOSUPPORT, "IPv6 sockets");
  if (family == AF_NETLINK) return unsupported(EAFNOSUPPORT, "netlink sockets");
  if (family != AF_INET && family != AF_UNIX) {
    return unsupported(EAFNOSUPPORT, fmt::format("sockets of family {}", family));
  }
  if (type != SOCK_STREAM && type != SOCK_DGRAM) {
    return Result::not_modelled(fmt::format("sockets of type {}", type));
  }
  const int usual = family == AF_UNIX ? PF_UNIX : (type == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP);
  if (protocol == 0 || protocol == usual) return std::nullopt;
  return unsupported(EPROTONOSUPPORT, fmt::format("sockets of protocol {}", protocol));
}

bool wants_stream(const Context& context) {
  return (context.argument<int>(1) & ~creation_flags) == SOCK_STREAM;
}

Result create_socket(Context& context) {
  if (std::optional<Result> refusal = refusal_of_socket(context)) return *refusal;
  const Family family = context.argument<int>(0) == AF_UNIX ? Family::local : Family::internet;
  Stack& stack = host_of(context).stack();
  std::shared_ptr<Port> port;
  if (wants_stream(context)) {
    port = std::make_shared<Stream>(stack, family);
  } else {
    port = std::make_shared<Mailbox>(stack, family);
  }
  const int flags = context.argument<int>(1);
  return install(context, std::make_shared<Socket>(std::move(port), flags), flags);
}

template <class End>
Result create_pair_of(Context& context) {
  const auto left = std::make_shared<End>(host_of(context).stack(), Family::local);
  const auto right = std::make_shared<End>(host_of(context).stack(), Family::local);
  End::pair(left, right);
  const int flags = context.argument<int>(1);
  return install_pair(context, std::make_shared<Socket>(left, flags),
                      std::make_shared<Socket>(right, flags), flags, context.argument(3));
}

Result create_socket_pair(Context& context) {
  if (std::optional<Result> refusal = refusal_of_socket(context)) return *refusal;
  if (context.argument<int>(0) != AF_UNIX) return Result::error(EOPNOTSUPP);
  return wants_stream(context) ? create_pair_of<Stream>(context) : create_pair_of<Mailbox>(context);
}

Result bind_socket(Context& context, Socket& socket) {
  auto [error, endpoint] =
      read_address(context, socket, context.argument(1), context.argument<std::uint32_t>(2));
  if (error != 0 || !endpoint) return Result::error(error != 0 ? error : EAFNOSUPPORT);
  if (names_a_file(*endpoint) && !socket.port().is_bound()) {
    error = host_of(context).create_socket_file(context, endpoint->path);
    if (error != 0) return Result::error(error == EEXIST ? EADDRINUSE : error);
  }
  return Result::error(socket.stream() != nullptr ? socket.stream()->bind(*endpoint)
                                                  : socket.mailbox()->bind(*endpoint));
}

Result listen_on_socket(Context& context, Socket& socket) {
  if (socket.stream() == nullptr) return Result::error(EOPNOTSUPP);
  return Result::error(socket.stream()->listen(context.argument<int>(1)));
}

Result accept_connection(Context& context, Socket& socket) {
  const int flags = context.call.number == SYS_accept4 ? context.argument<int>(3) : 0;
  if (socket.stream() == nullptr) return Result::error(EOPNOTSUPP);
  if ((flags & ~creation_flags) != 0 || !socket.stream()->is_listening()) {
    return Result::error(EINVAL);
  }
  const std::shared_ptr<Stream> stream = socket.stream()->accept();
  if (!stream) {
    const Result waited = socket.wait(context, 0, socket.receive_timeout, EAGAIN);
    const bool is_shut = (socket.stream()->readiness() & POLLRDHUP) != 0;
    return is_shut && waited.kind == Result::Kind::blocked ? Result::error(EINVAL) : waited;
  }
  if (context.argument(1) != 0) {
    if (const int error = write_address(context, bytes_of(stream->remote(), stream->family()),
                                        context.argument(1), context.argument(2))) {
      stream->close();
      return Result::error(error);
    }
  }
  auto accepted = std::make_shared<Socket>(stream, flags);
  accepted->options = socket.options;
  accepted->send_timeout = socket.send_timeout;
  accepted->receive_timeout = socket.receive_timeout;
  apply_timer_options(*accepted);
  return install(context, std::move(accepted), flags);
}

/// The same as `read_address`, for a socket that must exist.
GivenAddress read_destination(Context& context, const Socket& socket, Address address,
                              std::uint32_t size) {
  GivenAddress given = read_address(context, socket, address, size);
  if (given.endpoint && names_a_file(*given.endpoint)) {
    given.error = host_of(context).find_socket_file(context, given.endpoint->path);
  }
  return given;
}

Result connect_socket(Context& context, Socket& socket) {
  const auto [error, endpoint] =
      read_destination(context, socket, context.argument(1), context.argument<std::uint32_t>(2));
  if (error != 0) return Result::error(error);
  if (socket.mailbox() != nullptr) return Result::error(socket.mailbox()->connect(endpoint));
  if (!endpoint) return Result::not_modelled("connect to AF_UNSPEC on a stream");

  const int outcome = socket.stream()->connect(*endpoint);
  if (outcome != EINPROGRESS && outcome != EALREADY && outcome != EAGAIN) {
    return Result::error(outcome);
  }
  const bool has_timeout = socket.send_timeout != 0 && outcome == EALREADY;
  Result waited = socket.wait(context, 0, socket.send_timeout, has_timeout ? EINPROGRESS : outcome);
  // On loopback the answer is there at once.
  const bool is_settled = outcome == EINPROGRESS && socket.stream()->readiness() != 0;
  if (waited.kind != Result::Kind::blocked || !is_settled) return waited;
  return Result::error(socket.stream()->connect(*endpoint));
}

Result shut_socket_down(Context& context, Socket& socket) {
  const int how = context.argument<int>(1);
  if (how < SHUT_RD || how > SHUT_RDWR) return Result::error(EINVAL);
  return Result::error(socket.stream() != nullptr
                           ? socket.stream()->shut_down(how != SHUT_WR, how != SHUT_RD)
                           : socket.mailbox()->shut_down(how != SHUT_WR, how != SHUT_RD));
}

Result tell_address(Context& context, Socket& socket) {
  std::optional<Endpoint> endpoint;
  if (context.call.number == SYS_getsockname) {
    endpoint = socket.port().local();
  } else if (socket.mailbox() != nullptr) {
    endpoint = socket.mailbox()->remote();
  } else if (socket.stream()->is_connected()) {
    endpoint = socket.stream()->remote();
  }
  if (!endpoint) return Result::error(ENOTCONN);
  return Result::error(write_address(context, bytes_of(*endpoint, socket.port().family()),
                                     context.argument(1), context.argument(2)));
}

Result send_to(Context& context, Socket& socket, const Buffers& buffers, int flags, Address address,
               std::uint32_t size) {
  if (buffers.error() != 0) return Result::error(buffers.error());
  GivenAddress to;
  if (address != 0 && size != 0 && socket.mailbox() != nullptr) {
    to = read_destination(context, socket, address, size);
  }
  if (to.error != 0) return Result::error(to.error);
  return socket.send(context, buffers, flags, std::move(to.endpoint));
}

Result send_buffer(Context& context, Socket& socket) {
  return send_to(context, socket, {context.memory, context.argument(1), context.argument(2)},
                 context.argument<int>(3), context.argument(4), context.argument<std::uint32_t>(5));
}

Buffers buffers_of(Context& context, const msghdr& header) {
  return Buffers::from_vector(context.memory, reinterpret_cast<Address>(header.msg_iov),
                              header.msg_iovlen);
}

Result send_message(Context& context, Socket& socket) {
  const std::optional<msghdr> header = context.memory.load<msghdr>(context.argument(1));
  if (!header) return Result::error(EFAULT);
  if (header->msg_controllen != 0) return Result::not_modelled("sendmsg with ancillary data");
  return send_to(context, socket, buffers_of(context, *header), context.argument<int>(2),
                 reinterpret_cast<Address>(header->msg_name), header->msg_namelen);
}

int write_origin(Context& context, const Socket& socket, const Socket::Origin& origin,
                 Address address, Address size) {
  if (address == 0) return 0;
  const bool has_name = origin.from && *origin.from != Endpoint();
  return write_address(context, has_name ? bytes_of(*origin.from, socket.port().family()) : "",
                       address, size);
}

Result receive_buffer(Context& context, Socket& socket) {
  Socket::Origin origin;
  Result result =
      socket.receive(context, {context.memory, context.argument(1), context.argument(2)},
                     context.argument<int>(3), origin);
  if (!result.succeeded()) return result;
  const int error = write_origin(context, socket, origin, context.argument(4), context.argument(5));
  return error != 0 ? Result::error(error) : result;
}

Result receive_message(Context& context, Socket& socket) {
  const Address place = context.argument(1);
  const std::optional<msghdr> header = context.memory.load<msghdr>(place);
  if (!header) return Result::error(EFAULT);
  const Buffers buffers = buffers_of(context, *header);
  if (buffers.error() != 0) return Result::error(buffers.error());
  Socket::Origin origin;
  Result result = socket.receive(context, buffers, context.argument<int>(2), origin);
  if (!result.succeeded()) return result;
  const bool stored =
      write_origin(context, socket, origin, reinterpret_cast<Address>(header->msg_name),
                   place + offsetof(msghdr, msg_namelen)) == 0 &&
      context.memory.store(place + offsetof(msghdr, msg_controllen), std::size_t{0}) &&
      context.memory.store(place + offsetof(msghdr, msg_flags), origin.truncated ? MSG_TRUNC : 0);
  return stored ? result : Result::error(EFAULT);
}

}  // namespace

void add_socket_calls(sys::Table& table) {
  table.add(SYS_socket, create_socket);
  table.add(SYS_socketpair, create_socket_pair);
  table.add(SYS_bind, with_socket<bind_socket>);
  table.add(SYS_listen, with_socket<listen_on_socket>);
  table.add(SYS_accept, with_socket<accept_connection>);
  table.add(SYS_accept4, with_socket<accept_connection>);
  table.add(SYS_connect, with_socket<connect_socket>);
  table.add(SYS_shutdown, with_socket<shut_socket_down>);
  table.add(SYS_getsockname, with_socket<tell_address>);
  table.add(SYS_getpeername, with_socket<tell_address>);
  table.add(SYS_sendto, with_socket<send_buffer>);
  table.add(SYS_sendmsg, with_socket<send_message>);
  table.add(SYS_recvfrom, with_socket<receive_buffer>);
  table.add(SYS_recvmsg, with_socket<receive_message>);
}

}  // namespace simcheck::detail::net
