#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <simcheck/gtest.hpp>

#include "two_kernels.hpp"

// The real kernel is the oracle: each step gives one generated call to both kernels, and compares
// its result, its errno and whatever it wrote to memory.
namespace simcheck::detail::sys {
namespace {

/// One kernel's side of a run.
class Side {
 public:
  explicit Side(std::function<std::int64_t(const Call&)> kernel) : kernel_(std::move(kernel)) {}

  template <class... Arguments>
  std::int64_t call(std::int64_t number, Arguments... arguments) {
    const auto word = []<class T>(T argument) {
      if constexpr (std::is_pointer_v<T>) {
        return reinterpret_cast<std::uint64_t>(argument);
      } else {
        return static_cast<std::uint64_t>(argument);
      }
    };
    return kernel_({number, {word(arguments)...}});
  }

  /// The kernels number their descriptors differently, so a step names a slot.
  std::int64_t keep(std::size_t slot, std::int64_t descriptor) {
    if (descriptor < 0) return descriptor;
    call(SYS_close, std::exchange(slots.at(slot), static_cast<int>(descriptor)));
    return 0;
  }

  std::array<int, 4> slots = {-1, -1, -1, -1};
  std::string seen;  // What the call gave besides its result.

 private:
  std::function<std::int64_t(const Call&)> kernel_;
};

class FileCalls {
 public:
  FileCalls() = default;
  FileCalls(const FileCalls&) = delete;
  FileCalls& operator=(const FileCalls&) = delete;
  ~FileCalls() {
    for (const int descriptor : real_.slots) close(descriptor);
  }

  static std::uint64_t max_steps() { return 150; }

  static void start(Step& step) {
    for (const auto& [error, name] : expected_errors) step.declare(PropertyKind::sometimes, name);
  }

  static void actions(Actions& enabled) {
    for (std::size_t index = 0; index < verbs.size(); ++index) {
      enabled.add(verbs.at(index).name).handle = index;
    }
  }

  void apply(const Action& action, Step& step) {
    step_ = &step;
    const Operation operation = (this->*verbs.at(action.handle).generate)();
    const auto outcome = [&](Side& side) {
      side.seen.clear();
      const std::int64_t result = operation(side);
      for (const auto& [error, name] : expected_errors) step.sometimes(name, result == -error);
      if (result < 0) return std::string(strerrorname_np(static_cast<int>(-result)));
      return fmt::format("{} {}", result, side.seen);
    };
    const std::string real = outcome(real_);
    step.log("gives {:.60}", real);
    step.equal("same-as-linux", real, outcome(simulated_));
  }

 private:
  using Operation = std::function<std::int64_t(Side&)>;

  /// A path, and the slot of the directory that it starts from if it is relative.
  struct Path {
    std::string text;
    std::optional<std::size_t> slot;

    [[nodiscard]] int directory(const Side& side) const {
      return slot ? side.slots.at(*slot) : AT_FDCWD;
    }
  };

  template <class T>
  T any_of(Word label, std::initializer_list<T> values) {
    return values.begin()[step_->one_of(label, values.size())];
  }
  int maybe(Word label, int flag, std::uint64_t rarity = 4) {
    return step_->flip(label, {1, rarity}) ? flag : 0;
  }
  /// Usually one that is open, since a closed one only gives EBADF.
  std::size_t any_slot() {
    std::size_t slot = step_->one_of("slot", real_.slots.size());
    for (int tries = 0; tries < 2 && real_.slots.at(slot) < 0; ++tries) {
      slot = (slot + 1) % real_.slots.size();
    }
    return slot;
  }
  std::int64_t any_offset() {
    return any_of<std::int64_t>("offset", {0, 1, 7, 100, 4095, 4096, 9000, 20000, 70000, -1});
  }
  std::int64_t any_length() { return any_of<std::int64_t>("length", {1, 0, 5, 300, 5000, 30000}); }

  Path any_path() {
    Path path{any_of<std::string>("name", {"a", "b", "c"})};
    for (int depth = 0; depth < 2 && step_->flip("deeper", {1, 3}); ++depth) {
      path.text += any_of<std::string>("name", {"/a", "/b", "//a", "/."});
    }
    if (step_->flip("odd-ending", {1, 10})) {
      path.text +=
          any_of<std::string>("ending", {"/", "/..", "/../b", "/" + std::string(300, 'n')});
    }
    if (!path.text.ends_with("..") && path.text.size() < 100 && step_->flip("relative", {1, 8})) {
      path.slot = any_slot();
    }
    step_->log("path {:.40}", path.text);
    if (!path.slot) path.text = kernels_.directory() + "/" + path.text;
    return path;
  }

  /// File systems differ in what a directory's offset and size are, and in what else it refuses.
  std::size_t any_slot_but_a_directory() {
    const std::size_t slot = any_slot();
    struct stat status = {};
    if (fstat(real_.slots.at(slot), &status) == 0 && S_ISDIR(status.st_mode)) {
      for (Side* side : {&real_, &simulated_}) {
        side->call(SYS_close, std::exchange(side->slots.at(slot), -1));
      }
    }
    return slot;
  }

  Operation open_path() {
    const Path path = any_path();
    int flags = any_of("access", {O_RDWR, O_RDWR, O_RDONLY, O_WRONLY});
    flags |= maybe("create", O_CREAT, 2);
    flags |= maybe("exclusive", (flags & O_CREAT) != 0 ? O_EXCL : O_DIRECTORY, 8);
    flags |= maybe("truncate", O_TRUNC, 8);
    flags |= maybe("append", O_APPEND);
    flags |= maybe("synchronous", O_SYNC, 16);
    flags |= maybe("close-on-exec", O_CLOEXEC);
    return [=, slot = step_->one_of("slot", real_.slots.size())](Side& side) {
      return side.keep(slot,
                       side.call(SYS_openat, path.directory(side), path.text.c_str(), flags, 0600));
    };
  }

  /// Most generated opens fail, and the other calls need open files to work on.
  Operation open_simply() {
    const std::string path = kernels_.directory() + any_of<std::string>("name", {"/c", "/f"});
    return [=, slot = step_->one_of("slot", real_.slots.size())](Side& side) {
      return side.keep(slot, side.call(SYS_open, path.c_str(), O_RDWR | O_CREAT, 0600));
    };
  }

  Operation close_slot() {
    return [slot = any_slot()](Side& side) {
      return side.call(SYS_close, std::exchange(side.slots.at(slot), -1));
    };
  }

  Operation duplicate() {
    const std::size_t from = any_slot();
    const std::size_t to = any_slot();
    return [=, onto = step_->flip("onto")](Side& side) {
      if (!onto || side.slots.at(to) < 0)
        return side.keep(to, side.call(SYS_dup, side.slots.at(from)));
      return std::min<std::int64_t>(
          0, side.call(SYS_dup3, side.slots.at(from), side.slots.at(to), O_CLOEXEC));
    };
  }

  Operation transfer(std::initializer_list<int> numbers) {
    const int number = any_of("form", numbers);
    const std::size_t slot = any_slot();
    const std::int64_t offset = any_offset();
    const auto length = static_cast<std::size_t>(any_length());
    const bool is_vector = number != *numbers.begin() && number != numbers.begin()[1];
    const int flags = number == SYS_pwritev2 ? maybe("append", RWF_APPEND) : 0;
    return [=, letter = static_cast<char>('a' + (step_->number() % 26))](Side& side) {
      side.seen.assign(length, letter);
      std::array<iovec, 2> halves = {{{side.seen.data(), length / 2},
                                      {side.seen.data() + (length / 2), length - (length / 2)}}};
      const int descriptor = side.slots.at(slot);
      return is_vector ? side.call(number, descriptor, halves.data(), 2, offset, 0, flags)
                       : side.call(number, descriptor, side.seen.data(), length, offset);
    };
  }
  Operation read() { return transfer({SYS_read, SYS_pread64, SYS_readv, SYS_preadv, SYS_preadv2}); }
  Operation write() {
    return transfer({SYS_write, SYS_pwrite64, SYS_writev, SYS_pwritev, SYS_pwritev2});
  }

  Operation seek() {
    const std::size_t slot = any_slot_but_a_directory();
    const int whence = any_of("whence", {SEEK_SET, SEEK_CUR, SEEK_END, 9});
    return [=, offset = any_offset()](Side& side) {
      return side.call(SYS_lseek, side.slots.at(slot), offset, whence);
    };
  }

  Operation sync() {
    const int number = any_of("form", {SYS_fsync, SYS_fdatasync});
    return [=, slot = any_slot()](Side& side) { return side.call(number, side.slots.at(slot)); };
  }

  Operation truncate() {
    const std::int64_t size = any_offset();
    const Path path = any_path();
    return [=, slot = any_slot()](Side& side) {
      if (size % 2 == 0 || path.slot) return side.call(SYS_ftruncate, side.slots.at(slot), size);
      return side.call(SYS_truncate, path.text.c_str(), size);
    };
  }

  Operation allocate() {
    const int mode = any_of(
        "mode",
        {0, FALLOC_FL_KEEP_SIZE, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, FALLOC_FL_PUNCH_HOLE});
    const std::int64_t offset = any_offset();
    const std::int64_t length = any_length();
    return [=, slot = any_slot()](Side& side) {
      return side.call(SYS_fallocate, side.slots.at(slot), mode, offset, length);
    };
  }

  Operation status() {
    const Path path = any_path();
    const bool by_path = step_->flip("by-path");
    return [=, slot = any_slot()](Side& side) {
      struct stat found = {};
      const std::int64_t result =
          by_path ? side.call(SYS_newfstatat, path.directory(side), path.text.c_str(), &found, 0)
                  : side.call(SYS_fstat, side.slots.at(slot), &found);
      side.seen = S_ISDIR(found.st_mode)
                      ? "directory"
                      : fmt::format("mode {:o}, size {}, {} links", found.st_mode, found.st_size,
                                    found.st_nlink);
      return result;
    };
  }

  Operation on_path(int number, int argument) {
    return [=, path = any_path()](Side& side) {
      return side.call(number, path.directory(side), path.text.c_str(), argument);
    };
  }
  Operation make_directory() { return on_path(SYS_mkdirat, 0700); }
  Operation remove() { return on_path(SYS_unlinkat, maybe("directory", AT_REMOVEDIR, 2)); }
  Operation check_access() { return on_path(SYS_faccessat, any_of("for", {F_OK, R_OK | W_OK, 8})); }
  Operation change_mode() { return on_path(SYS_fchmodat, any_of("mode", {0700, 0755})); }

  Operation on_two_paths(int number, int flags) {
    const Path from = any_path();
    return [=, to = any_path()](Side& side) {
      return side.call(number, from.directory(side), from.text.c_str(), to.directory(side),
                       to.text.c_str(), flags);
    };
  }
  Operation rename() { return on_two_paths(SYS_renameat2, maybe("no-replace", RENAME_NOREPLACE)); }
  Operation link() { return on_two_paths(SYS_linkat, 0); }

  Operation list() {
    return [path = any_path()](Side& side) {
      const std::int64_t descriptor =
          side.call(SYS_openat, path.directory(side), path.text.c_str(), O_RDONLY);
      if (descriptor < 0) return descriptor;
      std::set<std::string> names;
      alignas(dirent64) std::array<char, 64> buffer = {};  // So that a listing takes several calls.
      std::int64_t size = 0;
      while ((size = side.call(SYS_getdents64, descriptor, buffer.data(), buffer.size())) > 0) {
        for (std::int64_t at = 0; at < size;) {
          dirent64 entry = {};
          std::memcpy(&entry, &buffer.at(at), size - at);
          names.insert(fmt::format("{}:{} ", &entry.d_name[0], entry.d_type));
          at += entry.d_reclen;
        }
      }
      for (const std::string& name : names) side.seen += name;
      side.call(SYS_close, descriptor);
      return size;
    };
  }

  Operation control() {
    const int command = any_of("command", {F_GETFL, F_SETFL, F_GETFD, F_SETFD});
    const int value = any_of("value", {0, O_APPEND | FD_CLOEXEC});
    return [=, slot = any_slot()](Side& side) {
      return side.call(SYS_fcntl, side.slots.at(slot), command, value);
    };
  }

  Operation lock_file() {
    const int operation = any_of("operation", {LOCK_EX, LOCK_SH, LOCK_UN}) | LOCK_NB;
    return [=, slot = any_slot()](Side& side) {
      return side.call(SYS_flock, side.slots.at(slot), operation);
    };
  }

  /// One process's POSIX locks never conflict, but its OFD locks see them.
  Operation lock_range() {
    const int command = any_of("command", {F_SETLK, F_OFD_SETLK, F_GETLK, F_OFD_GETLK});
    const bool asks = command == F_GETLK || command == F_OFD_GETLK;
    struct flock request = {};
    request.l_type =
        any_of<short>("type", {F_WRLCK, F_RDLCK, static_cast<short>(asks ? F_WRLCK : F_UNLCK)});
    request.l_start = step_->integer("start", -1, 6);
    request.l_len = step_->integer("length", -2, 4);
    return [=, slot = any_slot()](Side& side) {
      struct flock answer = request;
      const std::int64_t result = side.call(SYS_fcntl, side.slots.at(slot), command, &answer);
      side.seen = answer.l_type == F_UNLCK ? "free" : "locked";
      return result;
    };
  }

  Operation copy() {
    const std::size_t from = any_slot_but_a_directory();
    const std::size_t to = any_slot_but_a_directory();
    struct stat source = {};
    struct stat target = {};
    fstat(real_.slots.at(from), &source);
    fstat(real_.slots.at(to), &target);
    if (source.st_ino == target.st_ino) return sync();  // Linux does not say what that does.
    const int number = any_of("form", {SYS_sendfile, SYS_copy_file_range});
    return [=, length = 1 + any_length()](Side& side) {
      if (number == SYS_sendfile)
        return side.call(number, side.slots.at(to), side.slots.at(from), 0, length);
      return side.call(number, side.slots.at(from), 0, side.slots.at(to), 0, length, 0);
    };
  }

  /// A store through a mapping and a write beside it must each be seen by the other.
  Operation map() {
    const int protection = PROT_READ | maybe("writable", PROT_WRITE, 2);
    const int sharing = any_of("sharing", {MAP_SHARED, MAP_PRIVATE});
    return [=, slot = any_slot()](Side& side) {
      constexpr std::size_t length = 3 * page_size;
      const int descriptor = side.slots.at(slot);
      const std::int64_t address =
          side.call(SYS_mmap, 0, length, protection, sharing, descriptor, 0);
      if (address < 0) return address;
      side.call(SYS_pwrite64, descriptor, "beside", 6, 2);
      struct stat file = {};
      side.call(SYS_fstat, descriptor, &file);
      char* bytes = reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
      side.seen.assign(bytes, std::min<std::size_t>(length, file.st_size));
      if ((protection & PROT_WRITE) != 0 && !side.seen.empty()) bytes[side.seen.size() / 2] = '#';
      std::string read_back(side.seen.size(), '\0');
      side.call(SYS_pread64, descriptor, read_back.data(), read_back.size(), 0);
      side.seen += read_back;
      const std::int64_t synced = side.call(SYS_msync, address, length, MS_SYNC);
      side.call(SYS_munmap, address, length);
      return synced;
    };
  }

  struct Verb {
    Word name;
    Operation (FileCalls::*generate)();
  };

  struct ExpectedError {
    int error;
    Word name;
  };
  static inline const std::vector<Verb> verbs = {{"open", &FileCalls::open_path},
                                                 {"open-simply", &FileCalls::open_simply},
                                                 {"close", &FileCalls::close_slot},
                                                 {"dup", &FileCalls::duplicate},
                                                 {"read", &FileCalls::read},
                                                 {"write", &FileCalls::write},
                                                 {"lseek", &FileCalls::seek},
                                                 {"sync", &FileCalls::sync},
                                                 {"truncate", &FileCalls::truncate},
                                                 {"fallocate", &FileCalls::allocate},
                                                 {"stat", &FileCalls::status},
                                                 {"mkdir", &FileCalls::make_directory},
                                                 {"unlink", &FileCalls::remove},
                                                 {"access", &FileCalls::check_access},
                                                 {"chmod", &FileCalls::change_mode},
                                                 {"rename", &FileCalls::rename},
                                                 {"link", &FileCalls::link},
                                                 {"list", &FileCalls::list},
                                                 {"fcntl", &FileCalls::control},
                                                 {"flock", &FileCalls::lock_file},
                                                 {"lock-range", &FileCalls::lock_range},
                                                 {"copy", &FileCalls::copy},
                                                 {"mmap", &FileCalls::map}};

  /// A search that never met one of these has not compared much.
  static inline const std::vector<ExpectedError> expected_errors = {
      {EACCES, "EACCES"},       {EAGAIN, "EAGAIN"},
      {EBADF, "EBADF"},         {EBUSY, "EBUSY"},
      {EEXIST, "EEXIST"},       {EINVAL, "EINVAL"},
      {EISDIR, "EISDIR"},       {ENAMETOOLONG, "ENAMETOOLONG"},
      {ENOENT, "ENOENT"},       {ENOTDIR, "ENOTDIR"},
      {ENOTEMPTY, "ENOTEMPTY"}, {EPERM, "EPERM"}};

  TwoKernels kernels_;
  Step* step_ = nullptr;
  Side real_{TwoKernels::call_real};
  Side simulated_{[this](const Call& call) { return kernels_.call_simulated(call, *step_); }};
};

SIMCHECK_TEST(FileCalls, "linux-file-calls");

}  // namespace
}  // namespace simcheck::detail::sys
