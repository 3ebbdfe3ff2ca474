#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cerrno>
#include <climits>

#include <simcheck/core/systems/linux/net/calls.hpp>

namespace simcheck::detail::net {
namespace {

struct Pipe {
  static constexpr std::size_t capacity = 65'536;

  [[nodiscard]] std::size_t room() const { return capacity - bytes.size(); }

  std::string bytes;
  bool has_reader = true;
  bool has_writer = true;
  Edges edges;
};

class PipeEnd final : public Pollable {
 public:
  PipeEnd(std::shared_ptr<Pipe> pipe, int flags) : Pollable(flags), pipe_(std::move(pipe)) {}

  Result read(Context& /*context*/, const Buffers& buffers) override {
    if (buffers.size() == 0) return Result::of(0);
    if (pipe_->bytes.empty()) return pipe_->has_writer ? Result::blocked() : Result::of(0);
    const std::string_view bytes = std::string_view(pipe_->bytes).substr(0, buffers.size());
    if (!buffers.scatter(bytes)) return Result::error(EFAULT);
    if (pipe_->room() < PIPE_BUF) ++pipe_->edges.out;
    pipe_->bytes.erase(0, bytes.size());
    return Result::of(static_cast<std::int64_t>(bytes.size()));
  }

  Result write(Context& context, const Buffers& buffers) override {
    std::uint64_t& written = context.call.progress;
    const auto so_far = [&written] { return Result::of(static_cast<std::int64_t>(written)); };
    if (buffers.size() == 0) return so_far();
    if (!pipe_->has_reader) return written > 0 ? so_far() : Result::error(EPIPE);
    // A small write is atomic.
    if (pipe_->room() < (buffers.size() <= PIPE_BUF ? buffers.size() : 1)) return Result::blocked();
    const std::optional<std::string> bytes = buffers.gather(written, pipe_->room());
    if (!bytes) return Result::error(EFAULT);
    pipe_->bytes += *bytes;
    ++pipe_->edges.in;
    written += bytes->size();
    return written == buffers.size() || (flags() & O_NONBLOCK) != 0 ? so_far() : Result::blocked();
  }

  [[nodiscard]] std::uint32_t readiness(Context& /*context*/) const override {
    if (is_reader()) {
      return (pipe_->bytes.empty() ? 0 : POLLIN | POLLRDNORM) | (pipe_->has_writer ? 0 : POLLHUP);
    }
    return (pipe_->room() < PIPE_BUF ? 0 : POLLOUT | POLLWRNORM) |
           (pipe_->has_reader ? 0 : POLLERR);
  }

  [[nodiscard]] Edges edges(Context& /*context*/) const override {
    const std::uint64_t hung_up = pipe_->has_reader && pipe_->has_writer ? 0 : 1;
    return {(is_reader() ? pipe_->edges.in : 0) + hung_up,
            (is_reader() ? 0 : pipe_->edges.out) + hung_up};
  }

  void describe(Context& context, struct stat& status) const override {
    Pollable::describe(context, status);
    status.st_mode = S_IFIFO | 0600;
  }

  Result control(Context& context, std::uint64_t request, Address argument) override {
    if (request != FIONREAD) return Result::error(ENOTTY);
    const auto waiting = static_cast<int>(pipe_->bytes.size());
    return Result::error(context.memory.store(argument, waiting) ? 0 : EFAULT);
  }

 private:
  [[nodiscard]] bool is_reader() const { return (flags() & O_ACCMODE) == O_RDONLY; }

  int closed(Context& /*context*/) override {
    (is_reader() ? pipe_->has_reader : pipe_->has_writer) = false;
    return 0;
  }

  std::shared_ptr<Pipe> pipe_;
};

Result create_pipe(Context& context) {
  const int flags = context.call.number == SYS_pipe2 ? context.argument<int>(1) : 0;
  if ((flags & O_DIRECT) != 0) return Result::not_modelled("pipes in packet mode");
  if ((flags & ~(O_NONBLOCK | O_CLOEXEC)) != 0) return Result::error(EINVAL);
  const auto pipe = std::make_shared<Pipe>();
  return install_pair(context, std::make_shared<PipeEnd>(pipe, O_RDONLY | (flags & O_NONBLOCK)),
                      std::make_shared<PipeEnd>(pipe, O_WRONLY | (flags & O_NONBLOCK)), flags,
                      context.argument(0));
}

}  // namespace

void add_pipe_calls(sys::Table& table) {
  table.add(SYS_pipe, create_pipe);
  table.add(SYS_pipe2, create_pipe);
}

}  // namespace simcheck::detail::net
