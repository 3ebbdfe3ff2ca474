#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <stdexcept>

#include <simcheck/properties/search/process/fork_server.hpp>
#include <simcheck/properties/search/process/worker_side.hpp>

namespace simcheck::detail::process {
namespace {

/// An order to the server: to reap that worker, or with 0 to spawn one on the four descriptors.
struct Order {
  using Descriptors = std::array<int, 4>;

  explicit Order(pid_t to_reap = 0) : worker(to_reap) {
    header.msg_iov = &body;
    header.msg_iovlen = 1;
  }
  Order(const Order&) = delete;
  Order& operator=(const Order&) = delete;
  ~Order() = default;

  void attach(const Descriptors& descriptors) {
    header.msg_control = control.data();
    header.msg_controllen = control.size();
    cmsghdr* const rights = CMSG_FIRSTHDR(&header);
    rights->cmsg_len = CMSG_LEN(sizeof descriptors);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(rights), descriptors.data(), sizeof descriptors);
  }

  Link take_link() {
    const cmsghdr* const rights = CMSG_FIRSTHDR(&header);
    Descriptors sent{};
    if (rights == nullptr || rights->cmsg_len != CMSG_LEN(sizeof sent)) {
      throw std::runtime_error("too many open files");
    }
    std::memcpy(sent.data(), CMSG_DATA(rights), sizeof sent);
    return {Channel(codec::Descriptor(sent[0])), MemoryFile(codec::Descriptor(sent[1])),
            MemoryFile(codec::Descriptor(sent[2])), MemoryFile(codec::Descriptor(sent[3]))};
  }

  pid_t worker;
  iovec body = {&worker, sizeof worker};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Descriptors))> control{};
  msghdr header = {};
};

/// Returns the worker's id, or minus errno.
int fork_worker(const Channel& control, const Link& link, WorkerOutput output) {
  const pid_t worker = fork_dependant();
  if (worker != 0) return worker > 0 ? worker : -errno;
  ::close(control.descriptor());
  if (output == WorkerOutput::captured) {
    ::dup2(link.output.descriptor(), STDOUT_FILENO);
    ::dup2(link.output.descriptor(), STDERR_FILENO);
  }
  WorkerSide(link).serve();
  ::_exit(0);
}

[[noreturn]] void take_orders(const Channel& control, WorkerOutput output) noexcept {
  // These reach the whole process group, and the search alone decides what they mean.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
  std::signal(SIGPIPE, SIG_DFL);
  prepare_for_crashes();
  for (;;) {
    Order order;
    order.attach({});
    const ssize_t count = ::recvmsg(control.descriptor(), &order.header, 0);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) ::_exit(0);
    const int answer = order.worker != 0 ? kill_and_wait(order.worker)
                                         : fork_worker(control, order.take_link(), output);
    control.send(std::to_string(answer));
  }
}

}  // namespace

pid_t fork_dependant() {
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child == 0 && (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != parent)) ::_exit(1);
  return child;
}

int kill_and_wait(pid_t process) {
  ::kill(process, SIGKILL);
  int status = 0;
  while (::waitpid(process, &status, 0) < 0 && errno == EINTR) continue;
  return status;
}

ForkServer::ForkServer(WorkerOutput output) {
  auto ends = Channel::open();
  std::fflush(nullptr);  // Or the copy could print again what is buffered.
  server_ = checked(fork_dependant(), "start the fork server");
  if (server_ == 0) take_orders(ends.second, output);
  control_.emplace(std::move(ends.first));
}

ForkServer::~ForkServer() { kill_and_wait(server_); }

ForkServer::Child ForkServer::spawn() {
  auto ends = Channel::open();
  Link link(std::move(ends.first), MemoryFile(), MemoryFile(), MemoryFile());
  Order order;
  order.attach({ends.second.descriptor(), link.page_file().descriptor(), link.journal.descriptor(),
                link.output.descriptor()});
  checked(::sendmsg(control_->descriptor(), &order.header, MSG_NOSIGNAL), "start a worker");
  const int worker = await_answer();
  errno = -worker;
  return {checked(worker, "start a worker"), std::move(link)};
}

int ForkServer::reap(pid_t worker) {
  const Order order(worker);
  checked(::sendmsg(control_->descriptor(), &order.header, MSG_NOSIGNAL), "stop a worker");
  return await_answer();
}

int ForkServer::await_answer() const {
  const std::optional<std::string> answer = control_->receive();
  if (!answer) throw std::runtime_error("the fork server has died");
  return std::stoi(*answer);
}

}  // namespace simcheck::detail::process
