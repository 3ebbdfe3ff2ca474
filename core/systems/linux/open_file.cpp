#include <poll.h>
#include <sys/stat.h>

#include <cerrno>

#include <simcheck/core/systems/linux/open_file.hpp>

namespace simcheck::detail::sys {

Result OpenFile::read(Context& /*context*/, const Buffers& /*buffers*/) {
  return Result::error(EINVAL);
}

Result OpenFile::write(Context& /*context*/, const Buffers& /*buffers*/) {
  return Result::error(EINVAL);
}

std::uint32_t OpenFile::readiness(Context& /*context*/) const {
  return POLLIN | POLLOUT | POLLRDNORM | POLLWRNORM;
}

void OpenFile::describe(Context& /*context*/, struct stat& status) const { status.st_mode = 0600; }

Result OpenFile::control(Context& /*context*/, std::uint64_t /*request*/, Address /*argument*/) {
  return Result::error(ENOTTY);
}

}  // namespace simcheck::detail::sys
