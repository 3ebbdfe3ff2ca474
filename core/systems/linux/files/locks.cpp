#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>

#include <simcheck/core/systems/linux/files/disk_file.hpp>
#include <simcheck/core/systems/linux/files/file_system.hpp>
#include <simcheck/core/systems/linux/files/locks.hpp>
#include <simcheck/core/systems/linux/groups.hpp>

namespace simcheck::detail::sys {
namespace {

bool overlap(const Locks::Lock& left, const Locks::Lock& right) {
  return left.inode == right.inode && left.first <= right.last && right.first <= left.last;
}

/// Sets the lock's bounds, and returns 0 or an errno.
int read_range(Context& context, const DiskFile& file, const struct flock& request,
               Locks::Lock& lock) {
  if (request.l_whence < SEEK_SET || request.l_whence > SEEK_END) return EINVAL;
  std::int64_t base = 0;
  if (request.l_whence == SEEK_CUR) base = file.offset();
  if (request.l_whence == SEEK_END) base = file.size(context);
  if (__builtin_add_overflow(base, request.l_start, &lock.first)) return EOVERFLOW;
  if (lock.first < 0) return EINVAL;
  if (request.l_len > 0 && __builtin_add_overflow(lock.first, request.l_len - 1, &lock.last)) {
    return EOVERFLOW;
  }
  if (request.l_len < 0) {
    lock.last = lock.first - 1;
    lock.first += request.l_len;
  }
  return lock.first < 0 ? EINVAL : 0;
}

Result report_conflict(Context& context, struct flock answer, const Locks::Lock* conflict) {
  answer.l_type = F_UNLCK;
  if (conflict != nullptr) {
    answer.l_type = conflict->exclusive ? F_WRLCK : F_RDLCK;
    answer.l_whence = SEEK_SET;
    answer.l_start = conflict->first;
    answer.l_len =
        conflict->last == Locks::end_of_any_file ? 0 : conflict->last - conflict->first + 1;
    answer.l_pid = conflict->owner.process;
  }
  return context.give(2, answer);
}

}  // namespace

const Locks::Lock* Locks::conflict_with(const Lock& wanted) const {
  const auto found = std::ranges::find_if(held_, [&wanted](const Lock& held) {
    return overlap(held, wanted) && held.owner != wanted.owner &&
           held.owner.by_flock == wanted.owner.by_flock && (held.exclusive || wanted.exclusive);
  });
  return found == held_.end() ? nullptr : &*found;
}

void Locks::take(Lock lock) {
  unlock(lock);
  std::erase_if(held_, [&lock](const Lock& held) {
    const bool joins = held.inode == lock.inode && held.owner == lock.owner &&
                       held.exclusive == lock.exclusive &&
                       (held.last == lock.first - 1 || lock.last == held.first - 1);
    if (joins) {
      lock.first = std::min(lock.first, held.first);
      lock.last = std::max(lock.last, held.last);
    }
    return joins;
  });
  held_.push_back(lock);
}

void Locks::unlock(const Lock& range) {
  std::vector<Lock> remains;
  std::erase_if(held_, [&](const Lock& held) {
    if (held.owner != range.owner || !overlap(held, range)) return false;
    if (held.first < range.first) remains.emplace_back(held).last = range.first - 1;
    if (held.last > range.last) remains.emplace_back(held).first = range.last + 1;
    return true;
  });
  held_.insert(held_.end(), remains.begin(), remains.end());
}

bool is_lock_command(int command) {
  return command == F_GETLK || command == F_SETLK || command == F_SETLKW ||
         command == F_OFD_GETLK || command == F_OFD_SETLK || command == F_OFD_SETLKW;
}

Result lock_range(Context& context, const DiskFile& file) {
  const int command = context.argument<int>(1);
  const auto request = context.memory.load<struct flock>(context.argument(2));
  if (!request) return Result::error(EFAULT);
  const bool by_file = command >= F_OFD_GETLK;
  Locks::Lock lock{file.inode(), {.process = context.process.id}, request->l_type == F_WRLCK};
  if (by_file) lock.owner = {.file = &file};
  if (const int error = read_range(context, file, *request, lock)) return Result::error(error);
  const bool unlocks = request->l_type == F_UNLCK;
  if (!unlocks && !lock.exclusive && request->l_type != F_RDLCK) return Result::error(EINVAL);
  if (by_file && request->l_pid != 0) return Result::error(EINVAL);

  Locks& locks = context.host.files().locks;
  if (command == F_GETLK || command == F_OFD_GETLK) {
    if (unlocks) return Result::error(EINVAL);
    return report_conflict(context, *request, locks.conflict_with(lock));
  }
  if (unlocks) {
    locks.unlock(lock);
    return Result::of(0);
  }
  if (!(lock.exclusive ? is_writable(file) : is_readable(file))) return Result::error(EBADF);
  if (locks.conflict_with(lock) != nullptr) {
    const bool waits = command == F_SETLKW || command == F_OFD_SETLKW;
    return waits ? Result::blocked() : Result::error(EAGAIN);
  }
  locks.take(lock);
  return Result::of(0);
}

Result lock_whole_file(Context& context) {
  const auto [file, otherwise] = file_operand(context, 0, EINVAL);
  if (file == nullptr) return otherwise;
  const int operation = context.argument<int>(1) & ~LOCK_NB;
  if (operation != LOCK_SH && operation != LOCK_EX && operation != LOCK_UN) {
    return Result::error(EINVAL);
  }
  Locks& locks = context.host.files().locks;
  const Locks::Lock lock{file->inode(), {.file = file, .by_flock = true}, operation == LOCK_EX};
  locks.unlock(lock);  // Linux drops the old lock first, even if the new one is then refused.
  if (operation == LOCK_UN) return Result::of(0);
  if (locks.conflict_with(lock) != nullptr) {
    const bool waits = (context.argument<int>(1) & LOCK_NB) == 0;
    return waits ? Result::blocked() : Result::error(EAGAIN);
  }
  locks.take(lock);
  return Result::of(0);
}

}  // namespace simcheck::detail::sys
