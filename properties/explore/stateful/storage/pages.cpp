#include <sys/mman.h>

#include <cstdint>
#include <new>

#include <simcheck/properties/explore/stateful/storage/pages.hpp>

namespace simcheck::detail::explore::stateful {
namespace {

char* mapped_or_throw(void* result) {
  if (result == MAP_FAILED) throw std::bad_alloc();
  return static_cast<char*>(result);
}

char* map(std::size_t bytes) {
  return mapped_or_throw(
      ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

}  // namespace

Pages& Pages::operator=(Pages&& other) noexcept {
  std::swap(start_, other.start_);
  std::swap(size_, other.size_);
  return *this;
}

Pages::~Pages() {
  if (start_ != nullptr) ::munmap(start_, size_);
}

Pages Pages::for_table(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  Pages pages;
  if (bytes < huge_page) {
    pages.grow(bytes);
    return pages;
  }
  // Only an aligned range can have huge pages, so map one more and trim both ends.
  char* const mapped = map(bytes + huge_page);
  const std::size_t before = (0 - reinterpret_cast<std::uintptr_t>(mapped)) % huge_page;
  if (before > 0) ::munmap(mapped, before);
  ::munmap(mapped + before + bytes, huge_page - before);
  pages.start_ = mapped + before;
  pages.size_ = bytes;
  ::madvise(pages.start_, bytes, MADV_HUGEPAGE);
  return pages;
}

void Pages::grow(std::size_t bytes) {
  start_ = start_ == nullptr ? map(bytes)
                             : mapped_or_throw(::mremap(start_, size_, bytes, MREMAP_MAYMOVE));
  size_ = bytes;
}

}  // namespace simcheck::detail::explore::stateful
