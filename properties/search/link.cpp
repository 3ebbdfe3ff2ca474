#include <sys/mman.h>

#include <simcheck/properties/search/link.hpp>

namespace simcheck::detail::search {

Link::Link(Channel messages, Spool page, Spool steps, Spool printed)
    : channel(std::move(messages)),
      journal(std::move(steps)),
      output(std::move(printed)),
      page_(std::move(page)) {
  page_.resize(sizeof(Vitals));  // Zeros, which is how vitals start.
  void* const memory =
      ::mmap(nullptr, sizeof(Vitals), PROT_READ | PROT_WRITE, MAP_SHARED, page_.descriptor(), 0);
  checked(memory == MAP_FAILED ? -1 : 0, "share memory");
  vitals_.reset(static_cast<Vitals*>(memory));
}

void Link::Unmap::operator()(Vitals* vitals) const { ::munmap(vitals, sizeof(Vitals)); }

}  // namespace simcheck::detail::search
