// The real kernel is the oracle for core/systems/linux/net. A model gives the same generated calls
// to both, and compares the results, the errnos, the bytes and what is ready after every step. The
// real sockets are on loopback, and only ever reach each other.

#include <fcntl.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <map>

#include <simcheck/core/systems/disk/disk.hpp>
#include <simcheck/core/systems/linux/net/calls.hpp>
#include <simcheck/properties/search/campaign/campaign.hpp>

namespace simcheck::detail::net {
namespace {

/// One of the two kernels. Results are as the raw calls give them.
class Kernel {
 public:
  Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel() = default;

  template <class... Arguments>
  std::int64_t operator()(std::int64_t number, Arguments... arguments) {
    return make({number, {(std::uint64_t)arguments...}});
  }

  std::vector<int> files;  // By slot. A closed one is negative.
  int epoll = -1;

 private:
  virtual std::int64_t make(sys::Call call) = 0;
};

class RealKernel final : public Kernel {
 public:
  ~RealKernel() override {
    for (const int file : files) ::close(file);
    ::close(epoll);
  }

 private:
  std::int64_t make(sys::Call call) override {
    const auto [a, b, c, d, e, f] = call.arguments;
    const std::int64_t result = ::syscall(call.number, a, b, c, d, e, f);
    return result < 0 ? -errno : result;
  }
};

class SimulatedKernel final : public Kernel, sys::Clock, Conditions {
  struct BareHost final : NetworkHost {
    using NetworkHost::NetworkHost;
    int create_socket_file(Context& /*context*/, const std::string& /*path*/) override {
      return EROFS;
    }
    int find_socket_file(Context& /*context*/, const std::string& /*path*/) override {
      return ENOENT;
    }
  };

  Nanoseconds monotonic() override { return second; }
  Nanoseconds realtime() override { return second; }

  std::int64_t make(sys::Call call) override {
    static const sys::Table table = [] {
      sys::Table calls;
      sys::add_file_calls(calls);
      add_network_calls(calls);
      return calls;
    }();
    DiskIo io = disk_.io(Step::current(), budget_);
    Context context{call, memory_, process_, host_, Step::current(), io};
    const Result result = table.handle(context);
    Step::current().always("returns", result.kind == Result::Kind::returned, "{}", result.what);
    return result.value;
  }

  Network network_{1, *this};
  BareHost host_{"/", *this, network_.stack(0)};
  sys::Process process_{1, sys::Descriptors(), "/"};
  sys::OwnMemory memory_;
  Disk disk_;
  DiskBudget budget_;
};

class Sockets {
 public:
  enum class Kind : std::uint8_t { tcp, udp, local, local_datagram, pipe, event, timer };

  struct Plan {
    Kind kind = Kind::tcp;  // A run keeps to one, so that its calls meet each other.
    SIMCHECK_FIELDS(kind)
  };

  explicit Sockets(const Plan& plan) : kind_(plan.kind) { std::signal(SIGPIPE, SIG_IGN); }

  [[nodiscard]] static std::uint64_t max_steps() { return 40; }

  void start(Step& /*step*/) {
    for (Kernel* kernel : kernels())
      kernel->epoll = static_cast<int>((*kernel)(SYS_epoll_create1, 0));
  }

  void actions(Actions& enabled) const {
    if (std::ranges::count(slots_, true, &Slot::open) < 4) {
      enabled.add("open");
      if (is_stream()) enabled.add("open-connected");
    }
    enabled.add("collect");
    for (int slot = 0; slot < std::ssize(slots_); ++slot) {
      if (!slots_[slot].open) continue;
      for (const Word verb : {Word("read"), Word("write"), Word("watch"), Word("ask")})
        enabled.add(verb, slot);
      if (!slots_[slot].is_target) enabled.add("close", slot);
      if (kind_ == Kind::timer) enabled.add("arm", slot);
      if (has_names()) enabled.add("shutdown", slot);
      if (is_stream()) {
        for (const Word verb : {Word("accept"), Word("linger")}) enabled.add(verb, slot);
        if (slots_[slot].attempts == 0) enabled.add("listen", slot);
      }
      for (int other = 0; other < std::ssize(slots_); ++other) {
        if (other == slot || !slots_[other].open || !slots_[other].is_named) continue;
        if (slots_[slot].attempts < 2) enabled.add("connect", slot, other);
        if (kind_ == Kind::udp) enabled.add("send-to", slot, other);
      }
    }
  }

  void apply(const Action& action, Step& step) {
    const auto choice = static_cast<int>(step.one_of("choice", 6));
    const std::size_t slot = action[0].empty() ? 0 : action[0].number();
    if (action.is("connect") || action.is("send-to")) {
      // A datagram must never go to a port that someone else may have taken since.
      slots_[action[1].number()].is_target |= kind_ == Kind::udp;
    }
    if (kind_ == Kind::tcp && action.is("connect")) ++slots_[slot].attempts;
    if (kind_ == Kind::tcp && action.is("shutdown")) slots_[slot].attempts = 2;
    if (action.is("close")) slots_[slot].open = false;
    if (action.is("shutdown") && kind_ == Kind::tcp) has_late_wakeups_ = true;

    const std::string expected = perform(real_, action, choice);
    compare(step, action, expected, perform(simulated_, action, choice));
    step.log("{}", expected);
    if (step.failed()) return;
    slots_.resize(real_.files.size(), {.is_named = action.is("open") && has_names()});
    for (std::size_t each = 0; each < slots_.size(); ++each) {
      if (!slots_[each].open) continue;
      compare(step, action, readiness(real_, each), readiness(simulated_, each));
    }
    step.sometimes("a-connection-is-reset", expected.starts_with("ECONNRESET"));
    step.sometimes("a-connection-is-refused", expected.starts_with("ECONNREFUSED"));
    step.sometimes("bytes-arrive", action.is("read") && expected.find("abc") != std::string::npos);
  }

 private:
  struct Slot {
    bool open = true;
    bool is_named = false;
    bool is_target = false;
    // Kernels differ on whether a TCP socket can be used again after a failed `connect`, which
    // takes two calls, or after a `shutdown`.
    int attempts = 0;
  };

  struct Name {
    sockaddr_un address = {};
    socklen_t size = sizeof address;
  };

  std::array<Kernel*, 2> kernels() { return {&real_, &simulated_}; }
  [[nodiscard]] bool is_stream() const { return kind_ == Kind::tcp || kind_ == Kind::local; }
  [[nodiscard]] bool is_socket() const { return kind_ <= Kind::local_datagram; }
  [[nodiscard]] bool has_names() const { return kind_ <= Kind::local; }

  /// Each kind of file and call is a finding of its own.
  void compare(Step& step, const Action& action, const std::string& real,
               const std::string& ours) const {
    if (real != ours) {
      step.fail("same-as-linux", fmt::format("Linux gives {}, and we give {}", real, ours),
                show(kind_) + ' ' + action.verb.text());
    }
  }

  static std::string told(std::int64_t result) {
    return result < 0 ? ::strerrorname_np(static_cast<int>(-result)) : std::to_string(result);
  }

  static Name name_of(Kernel& kernel, int file) {
    Name name;
    kernel(SYS_getsockname, file, &name.address, &name.size);
    return name;
  }

  [[nodiscard]] int new_socket(Kernel& kernel, bool named) const {
    constexpr int on = 1;
    const auto file = static_cast<int>(
        kernel(SYS_socket, kind_ == Kind::local ? AF_UNIX : AF_INET,
               (kind_ == Kind::udp ? SOCK_DGRAM : SOCK_STREAM) | SOCK_NONBLOCK, 0));
    if (kind_ == Kind::tcp) kernel(SYS_setsockopt, file, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (named && kind_ == Kind::local) {
      static int count = 0;
      sockaddr_un address = {AF_UNIX};
      fmt::format_to(&address.sun_path[1], "simcheck-{}-{}", ::getpid(), ++count);
      kernel(SYS_bind, file, &address, sizeof address);
    } else if (named) {
      // A port that the kernel picks is given up when a connection ends, so it is then asked for.
      const int holder = new_socket(kernel, false);
      const sockaddr_in any_port = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
      for (const int each : {holder, file}) {
        kernel(SYS_setsockopt, each, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
      }
      kernel(SYS_bind, holder, &any_port, sizeof any_port);
      const Name name = name_of(kernel, holder);
      kernel(SYS_bind, file, &name.address, name.size);
      kernel(SYS_close, holder);
      constexpr int off = 0;
      kernel(SYS_setsockopt, file, SOL_SOCKET, SO_REUSEADDR, &off, sizeof off);
    }
    return file;
  }

  void open(Kernel& kernel, bool connected, int choice) const {
    std::array<int, 2> pair = {-1, -1};
    if (connected) {
      const int listener = new_socket(kernel, true);
      const Name name = name_of(kernel, listener);
      kernel(SYS_listen, listener, 64);
      pair[0] = new_socket(kernel, false);
      kernel(SYS_connect, pair[0], &name.address, name.size);
      pair[1] = static_cast<int>(kernel(SYS_accept4, listener, 0, 0, SOCK_NONBLOCK));
      kernel(SYS_close, listener);
    } else if (has_names()) {
      pair[0] = new_socket(kernel, true);
    } else if (kind_ == Kind::local_datagram) {
      kernel(SYS_socketpair, AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, pair.data());
    } else if (kind_ == Kind::pipe) {
      kernel(SYS_pipe2, pair.data(), O_NONBLOCK);
    } else if (kind_ == Kind::event) {
      const int flags = EFD_NONBLOCK | (choice % 2 == 1 ? EFD_SEMAPHORE : 0);
      pair[0] = static_cast<int>(kernel(SYS_eventfd2, choice / 2, flags));
    } else {
      pair[0] = static_cast<int>(kernel(SYS_timerfd_create, CLOCK_MONOTONIC, TFD_NONBLOCK));
    }
    kernel.files.push_back(pair[0]);
    if (pair[1] >= 0) kernel.files.push_back(pair[1]);
  }

  static std::string readiness(Kernel& kernel, std::size_t slot) {
    pollfd entry = {kernel.files[slot], POLLIN | POLLOUT | POLLRDHUP, 0};
    kernel(SYS_poll, &entry, 1, 0);
    std::array<fd_set, 2> sets = {};
    for (fd_set& set : sets) FD_SET(entry.fd, &set);
    timeval no_wait = {};
    const std::int64_t selected = kernel(SYS_select, entry.fd + 1, &sets[0], &sets[1], 0, &no_wait);
    return fmt::format("slot {}: poll {:#x}, select {}", slot, entry.revents, selected);
  }

  [[nodiscard]] std::string collect(Kernel& kernel) const {
    std::array<epoll_event, 16> events = {};
    const std::int64_t count =
        kernel(SYS_epoll_wait, kernel.epoll, events.data(), events.size(), 0);
    std::map<std::uint64_t, std::uint32_t> by_slot;
    for (std::int64_t i = 0; i < count; ++i) by_slot[+events[i].data.u64] = events[i].events;
    std::string text;
    for (const auto& [slot, ready] : by_slot) text += fmt::format("{}:{:#x} ", slot, ready);
    return has_late_wakeups_ ? "" : text;
  }

  [[nodiscard]] std::string watch(Kernel& kernel, std::size_t slot, int choice) const {
    // Linux wakes the writers of a datagram socket as its buffers are freed, which is not modelled.
    const std::uint32_t out = is_socket() && !is_stream() ? 0U : EPOLLOUT;
    const std::array<std::uint32_t, 6> wanted = {
        EPOLLIN | EPOLLET,  EPOLLIN | out | EPOLLRDHUP | EPOLLET,
        EPOLLIN | EPOLLOUT, EPOLLIN | EPOLLONESHOT,
        EPOLLIN | EPOLLET,  0};
    const int operation =
        choice < 4 ? EPOLL_CTL_ADD : (choice == 4 ? EPOLL_CTL_MOD : EPOLL_CTL_DEL);
    epoll_event event = {wanted[choice], {.u64 = slot}};
    return told(kernel(SYS_epoll_ctl, kernel.epoll, operation, kernel.files[slot], &event));
  }

  [[nodiscard]] std::string read(Kernel& kernel, int file, int choice) const {
    std::array<char, 32> bytes = {};
    const std::size_t size = choice % 3 == 0 ? bytes.size() : std::size_t{4} * (choice % 3);
    const std::int64_t count = is_socket() && choice >= 4
                                   ? kernel(SYS_recvfrom, file, bytes.data(), size, MSG_PEEK, 0, 0)
                                   : kernel(SYS_read, file, bytes.data(), size);
    return told(count) + ' ' + bytes.data();
  }

  static std::string ask(Kernel& kernel, int file, int choice) {
    int value = 0;
    Name name;
    socklen_t size = sizeof value;
    std::int64_t result = 0;
    if (choice == 0) {
      result = kernel(SYS_getpeername, file, &name.address, &name.size);
    } else if (choice == 1) {
      result = kernel(SYS_ioctl, file, FIONREAD, &value);
    } else {
      constexpr std::array options = {SO_ERROR, SO_ERROR, SO_TYPE, SO_ACCEPTCONN};
      result = kernel(SYS_getsockopt, file, SOL_SOCKET, options[choice - 2], &value, &size);
    }
    return fmt::format("{} {}", told(result), value);
  }

  /// Never, long ago, or in an hour.
  std::string arm(Kernel& kernel, int file, int choice) {
    const itimerspec setting = {{}, {choice % 3 == 2 ? 3600 : 0, choice % 3}};
    const std::int64_t result =
        kernel(SYS_timerfd_settime, file, choice % 3 == 1 ? TFD_TIMER_ABSTIME : 0, &setting, 0);
    pollfd expiry = {file, POLLIN, 0};
    if (&kernel == &real_ && choice % 3 == 1) ::poll(&expiry, 1, -1);
    return told(result);
  }

  std::string perform(Kernel& kernel, const Action& action, int choice) {
    if (action.is("collect")) return collect(kernel);
    if (action[0].empty()) {
      open(kernel, action.is("open-connected"), choice);
      return told(std::ssize(kernel.files));
    }
    const std::size_t slot = action[0].number();
    const int file = kernel.files[slot];
    const char* const bytes = "abc\0\0\0\0\0";
    const int size = choice % 2 == 0 ? 8 : 3;
    if (action.is("read")) return read(kernel, file, choice);
    if (action.is("write")) return told(kernel(SYS_write, file, bytes, size));
    if (action.is("watch")) return watch(kernel, slot, choice);
    if (action.is("ask")) return ask(kernel, file, choice);
    if (action.is("arm")) return arm(kernel, file, choice);
    if (action.is("close")) return told(kernel(SYS_close, std::exchange(kernel.files[slot], -1)));
    if (action.is("shutdown")) return told(kernel(SYS_shutdown, file, choice % 3));
    if (action.is("listen")) return told(kernel(SYS_listen, file, 64));
    if (action.is("linger")) {
      constexpr linger resets = {1, 0};
      return told(kernel(SYS_setsockopt, file, SOL_SOCKET, SO_LINGER, &resets, sizeof resets));
    }
    if (action.is("accept")) {
      const std::int64_t accepted = kernel(SYS_accept4, file, 0, 0, SOCK_NONBLOCK);
      if (accepted >= 0) kernel.files.push_back(static_cast<int>(accepted));
      return told(std::min<std::int64_t>(accepted, 0));
    }
    const Name name = name_of(kernel, kernel.files[action[1].number()]);
    if (action.is("connect")) return told(kernel(SYS_connect, file, &name.address, name.size));
    return told(kernel(SYS_sendto, file, bytes, size, 0, &name.address, name.size));
  }

  Kind kind_;
  RealKernel real_;
  SimulatedKernel simulated_;
  std::vector<Slot> slots_;
  bool has_late_wakeups_ = false;  // The delayed ACK of a FIN wakes a socket at some real time.
};

SIMCHECK_MODEL(Sockets, "sockets");

TEST(Sockets, AgreeWithTheRealKernel) {
  const auto report = campaign::run_campaign("sockets", {.seed = 1,
                                                         .runs = 1000,
                                                         .jobs = 1,
                                                         .learn = false,
                                                         .keep_going = true,
                                                         .shrink_seconds = 1});
  for (const auto& finding : report.findings) {
    ADD_FAILURE() << show(finding.record.setup.plan) << '\n'
                  << finding.trace << finding.failure().message;
  }
  EXPECT_EQ(report.verdict, verdict::Verdict::passed);
}

}  // namespace
}  // namespace simcheck::detail::net
