#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/core/systems/threads/memory/address_table.hpp>
#include <simcheck/core/systems/threads/memory/call_stack.hpp>

namespace simcheck::detail::threads::memory {
namespace {

/// Every site, as a tree whose root is Site::none.
class SiteTree {
 public:
  struct Node {
    Address address = 0;
    Site caller = Site::none;
  };

  Site child(Site caller, Address address) {
    Site& site = sites_[(static_cast<std::uint64_t>(caller) * base::golden_gamma) ^ address];
    if (site == Site::none) [[unlikely]] {
      site = static_cast<Site>(nodes_.size());
      nodes_.push_back({address, caller});
    }
    return site;
  }

  const Node& operator[](Site site) const { return nodes_[static_cast<std::size_t>(site)]; }

 private:
  AddressTable<Site> sites_;
  std::vector<Node> nodes_ = std::vector<Node>(1);
};

SiteTree& site_tree() {
  static SiteTree tree;
  return tree;
}

}  // namespace

machine::Stack stack_of(Site site) {
  machine::Stack stack;
  for (; site != Site::none; site = site_tree()[site].caller) {
    stack.push_back(site_tree()[site].address);
  }
  return stack;
}

Site CallStack::site_of(Address instruction) {
  SiteTree& tree = site_tree();
  std::size_t known = calls_.size();
  while (known > 0 && calls_[known - 1].site == Site::none) --known;
  Site site = known > 0 ? calls_[known - 1].site : Site::none;
  for (; known < calls_.size(); ++known) {
    site = calls_[known].site = tree.child(site, calls_[known].return_address);
  }
  return tree.child(site, instruction);
}

}  // namespace simcheck::detail::threads::memory
