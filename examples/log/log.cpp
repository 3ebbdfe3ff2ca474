#include "log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <iterator>
#include <system_error>
#include <utility>

namespace wal {
namespace {

struct Header {
  std::uint32_t length = 0;
  std::uint32_t checksum = 0;
};

/// FNV-1a.
std::uint32_t checksum_of(std::string_view bytes) {
  std::uint32_t hash = 2166136261U;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
  return hash;
}

void write_record(std::ofstream& out, std::string_view record) {
  const Header header{static_cast<std::uint32_t>(record.size()), checksum_of(record)};
  out.write(reinterpret_cast<const char*>(&header), sizeof header) << record;
}

std::ofstream open_for_writing(const std::filesystem::path& path, std::ios::openmode mode) {
  std::ofstream out(path, std::ios::binary | mode);
  out.exceptions(std::ios::failbit | std::ios::badbit);
  return out;
}

}  // namespace

Log::Log(std::filesystem::path directory, Bug bug)
    : directory_(std::move(directory)), path_(directory_ / "log"), bug_(bug) {
  std::ifstream in(path_, std::ios::binary);
  if (!in && errno != ENOENT) throw std::system_error(errno, std::generic_category(), "open");
  const std::string bytes(std::istreambuf_iterator<char>(in), {});
  const std::size_t whole = read_records(bytes);
  const bool is_torn = whole < bytes.size();
  if (in.is_open() && bug_ == (is_torn ? Bug::keeps_torn_tail : Bug::trusts_cache)) {
    out_ = open_for_writing(path_, std::ios::app);
  } else {
    // Syncing the old file would not do. If an earlier sync of it failed, the cache may hold
    // records that no sync will ever write.
    rewrite(records_);
  }
}

/// Returns how many bytes the whole records take.
std::size_t Log::read_records(std::string_view bytes) {
  std::size_t offset = 0;
  for (Header header; bytes.size() - offset >= sizeof header;) {
    std::memcpy(&header, &bytes[offset], sizeof header);
    const std::string_view record = bytes.substr(offset + sizeof header, header.length);
    if (header.length == 0 || record.size() != header.length) break;
    if (bug_ != Bug::no_checksum && checksum_of(record) != header.checksum) break;
    records_.emplace_back(record);
    offset += sizeof header + record.size();
  }
  return offset;
}

void Log::append(std::string_view record) {
  write_record(out_, record);
  out_.flush();
  if (bug_ != Bug::no_file_sync) sync(path_);
  records_.emplace_back(record);
}

void Log::drop_oldest(std::size_t count) {
  std::vector<std::string> rest(records_.begin() + static_cast<std::ptrdiff_t>(count),
                                records_.end());
  rewrite(rest);
  records_ = std::move(rest);
}

void Log::rewrite(const std::vector<std::string>& records) {
  const std::filesystem::path fresh = directory_ / "log.new";
  std::ofstream out = open_for_writing(fresh, std::ios::trunc);
  for (const std::string& record : records) write_record(out, record);
  out.flush();
  if (bug_ != Bug::rename_before_sync) sync(fresh);
  std::filesystem::rename(fresh, path_);
  if (bug_ == Bug::rename_before_sync) sync(path_);
  if (bug_ != Bug::no_directory_sync) sync(directory_);
  out_ = std::move(out);
}

/// A stream does not tell its descriptor, but a sync through any other covers the same file.
void Log::sync(const std::filesystem::path& path) const {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  bool synced = descriptor >= 0 && ::fsync(descriptor) == 0;
  if (!synced && bug_ == Bug::retries_sync) synced = ::fsync(descriptor) == 0;
  const int error = errno;
  ::close(descriptor);
  if (!synced) throw std::system_error(error, std::generic_category(), "sync");
}

}  // namespace wal
