#include <sys/mman.h>

#include <simcheck/properties/search/process/link.hpp>

namespace simcheck::detail::process {

Link::Link(Channel messages, MemoryFile page, MemoryFile steps, MemoryFile printed)
    : channel(std::move(messages)),
      journal(std::move(steps)),
      output(std::move(printed)),
      page_file_(std::move(page)) {
  page_file_.resize(sizeof(SharedPage));
  void* const memory = ::mmap(nullptr, sizeof(SharedPage), PROT_READ | PROT_WRITE, MAP_SHARED,
                              page_file_.descriptor(), 0);
  checked(memory == MAP_FAILED ? -1 : 0, "share memory");
  page_.reset(static_cast<SharedPage*>(memory));
}

void Link::Unmap::operator()(SharedPage* page) const { ::munmap(page, sizeof(SharedPage)); }

}  // namespace simcheck::detail::process
