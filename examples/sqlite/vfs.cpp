#include "vfs.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <string_view>
#include <vector>

namespace sqlite {
namespace {

using simcheck::DiskStatus;

int result_of(DiskStatus status, int error) {
  if (status == DiskStatus::ok) return SQLITE_OK;
  return status == DiskStatus::full ? SQLITE_FULL : error;
}

}  // namespace

/// An open file, in memory that SQLite provides.
class Vfs::File : public sqlite3_file {
 public:
  File(Vfs& vfs, simcheck::FileHandle handle, bool is_new_journal)
      : sqlite3_file{&methods}, vfs_(&vfs), handle_(handle), name_is_unsynced_(is_new_journal) {}

 private:
  static const sqlite3_io_methods methods;

  template <auto Member, class... Arguments>
  static int hook(sqlite3_file* file, Arguments... arguments) {
    return (static_cast<File*>(file)->*Member)(arguments...);
  }

  int close() {
    if (!vfs_->is_dead()) vfs_->io_->close(handle_);
    this->~File();
    return SQLITE_OK;
  }

  int read(void* buffer, int size, sqlite3_int64 offset) {
    if (vfs_->is_dead()) return SQLITE_IOERR_READ;
    const auto bytes = vfs_->io_->read(handle_, offset, size);
    if (!bytes) return SQLITE_IOERR_READ;
    const std::size_t missing = size - bytes.value.copy(static_cast<char*>(buffer), size);
    if (missing == 0) return SQLITE_OK;
    // SQLite relies on these zeros.
    std::memset(static_cast<char*>(buffer) + bytes.value.size(), 0, missing);
    return SQLITE_IOERR_SHORT_READ;
  }

  int write(const void* buffer, int size, sqlite3_int64 offset) {
    if (vfs_->is_dead()) return SQLITE_IOERR_WRITE;
    const std::string_view bytes(static_cast<const char*>(buffer), size);
    return result_of(vfs_->io_->write(handle_, offset, bytes), SQLITE_IOERR_WRITE);
  }

  int truncate(sqlite3_int64 size) {
    if (vfs_->is_dead()) return SQLITE_IOERR_TRUNCATE;
    return result_of(vfs_->io_->truncate(handle_, size), SQLITE_IOERR_TRUNCATE);
  }

  /// SQLite never asks for a new journal's name to be synced. It leaves that to the VFS.
  int sync(int /*flags*/) {
    if (vfs_->is_dead()) return SQLITE_IOERR_FSYNC;
    DiskStatus status = vfs_->io_->sync(handle_);
    if (status == DiskStatus::ok && name_is_unsynced_) {
      status = vfs_->io_->sync_directory();
      name_is_unsynced_ = status != DiskStatus::ok;
    }
    return result_of(status, SQLITE_IOERR_FSYNC);
  }

  int measure(sqlite3_int64* size) {
    if (vfs_->is_dead()) return SQLITE_IOERR_FSTAT;
    const auto bytes = vfs_->io_->size(handle_);
    *size = static_cast<sqlite3_int64>(bytes.value);
    return result_of(bytes.status, SQLITE_IOERR_FSTAT);
  }

  // Each of these two is a promise that the disk keeps.
  int sector_size() { return static_cast<int>(vfs_->disk_->settings().sector_size); }
  int capabilities() {
    return vfs_->disk_->settings().powersafe_overwrite ? SQLITE_IOCAP_POWERSAFE_OVERWRITE : 0;
  }

  /// With one connection, the index of the write-ahead log can be private memory.
  int map_region(int number, int size, int may_extend, void volatile** address) {
    const auto index = static_cast<std::size_t>(number);
    while (may_extend != 0 && regions_.size() <= index) regions_.emplace_back(size);
    *address = index < regions_.size() ? regions_[index].data() : nullptr;
    return SQLITE_OK;
  }

  int unmap_regions(int /*remove*/) {
    regions_.clear();
    return SQLITE_OK;
  }

  Vfs* vfs_;
  simcheck::FileHandle handle_;
  bool name_is_unsynced_;
  std::vector<std::vector<char>> regions_;
};

// No other connection exists, so every lock is granted and nobody else holds one.
const sqlite3_io_methods Vfs::File::methods = {
    .iVersion = 2,
    .xClose = hook<&File::close>,
    .xRead = hook<&File::read>,
    .xWrite = hook<&File::write>,
    .xTruncate = hook<&File::truncate>,
    .xSync = hook<&File::sync>,
    .xFileSize = hook<&File::measure>,
    .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xCheckReservedLock =
        [](sqlite3_file*, int* is_reserved) {
          *is_reserved = 0;
          return SQLITE_OK;
        },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xSectorSize = hook<&File::sector_size>,
    .xDeviceCharacteristics = hook<&File::capabilities>,
    .xShmMap = hook<&File::map_region>,
    .xShmLock = [](sqlite3_file*, int, int, int) { return SQLITE_OK; },
    .xShmBarrier = [](sqlite3_file*) {},
    .xShmUnmap = hook<&File::unmap_regions>,
};

Vfs::Vfs(simcheck::Disk& disk) : disk_(&disk) {
  hooks_.iVersion = 1;
  hooks_.szOsFile = sizeof(File);
  hooks_.mxPathname = 255;
  hooks_.zName = "simcheck";
  hooks_.pAppData = this;
  hooks_.xOpen = hook<&Vfs::open>;
  hooks_.xDelete = hook<&Vfs::remove>;
  hooks_.xAccess = hook<&Vfs::access>;
  hooks_.xRandomness = hook<&Vfs::randomness>;
  hooks_.xFullPathname = [](sqlite3_vfs*, const char* path, int size, char* full_path) {
    sqlite3_snprintf(size, full_path, "%s", path);
    return SQLITE_OK;
  };
  hooks_.xSleep = [](sqlite3_vfs*, int microseconds) { return microseconds; };
  hooks_.xCurrentTime = [](sqlite3_vfs*, double* julian_day) {
    *julian_day = 2440587.5;  // It is always the start of 1970.
    return SQLITE_OK;
  };
}

/// SQLite has one random generator for the whole process, which salts its journals. Resetting it
/// makes it take its next seed from the default VFS, so nothing carries over from another run.
class Vfs::Turn {
 public:
  Turn(Vfs& vfs, const simcheck::DiskIo& io) : vfs_(&vfs) {
    vfs.io_.emplace(io);
    sqlite3_vfs_register(&vfs.hooks_, /*makeDflt=*/1);
    sqlite3_randomness(0, nullptr);
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    sqlite3_vfs_unregister(&vfs_->hooks_);
    vfs_->io_.reset();
  }

 private:
  Vfs* vfs_;
};

void Vfs::run(simcheck::Step& step, simcheck::DiskBudget& budget,
              const std::function<void()>& code) {
  const Turn turn(*this, disk_->io(step, budget));
  code();
}

/// A temporary file has no path. The connection keeps those in memory, so it asks for none.
int Vfs::open(const char* path, sqlite3_file* storage, int flags, int* flags_granted) {
  storage->pMethods = nullptr;  // Or SQLite would close a file that failed to open.
  if (is_dead() || path == nullptr) return SQLITE_CANTOPEN;
  const bool may_create = (flags & SQLITE_OPEN_CREATE) != 0;
  const auto handle = may_create ? io_->open_or_create(path) : io_->open(path);
  if (!handle) return SQLITE_CANTOPEN;

  const bool is_journal = (flags & (SQLITE_OPEN_MAIN_JOURNAL | SQLITE_OPEN_WAL)) != 0;
  new (storage) File(*this, handle.value, may_create && is_journal);
  if (flags_granted != nullptr) *flags_granted = flags;
  return SQLITE_OK;
}

int Vfs::remove(const char* path, int sync_directory) {
  if (is_dead()) return SQLITE_IOERR_DELETE;
  const DiskStatus status = io_->remove(path);
  if (status == DiskStatus::not_found) return SQLITE_IOERR_DELETE_NOENT;
  if (status != DiskStatus::ok || sync_directory == 0)
    return result_of(status, SQLITE_IOERR_DELETE);
  return result_of(io_->sync_directory(), SQLITE_IOERR_DIR_FSYNC);
}

/// An empty file counts as absent, as it does in SQLite's own VFS for Unix.
int Vfs::access(const char* path, int flags, int* result) {
  if (is_dead()) return SQLITE_IOERR_ACCESS;
  const auto size = io_->size(path);
  *result = size && (flags != SQLITE_ACCESS_EXISTS || size.value > 0) ? 1 : 0;
  return SQLITE_OK;
}

int Vfs::randomness(int size, char* bytes) {
  std::generate_n(bytes, size, [this] { return static_cast<char>(random_.next()); });
  return size;
}

}  // namespace sqlite
