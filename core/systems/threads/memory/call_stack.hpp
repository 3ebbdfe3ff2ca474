#pragma once

#include <cstdint>
#include <vector>

#include <simcheck/core/systems/threads/machine/symbols.hpp>

namespace simcheck::detail::threads::memory {

using machine::Address;

/// An instruction together with the calls that led to it. Equal ones have the same number for as
/// long as the process lives, so an access can remember its whole stack in four bytes.
enum class Site : std::uint32_t { none };

machine::Stack stack_of(Site site);

/// The calls that a thread is in, as instrumented functions report them.
class CallStack {
 public:
  void push(Address return_address) { calls_.push_back({return_address, Site::none}); }
  void pop() {
    if (!calls_.empty()) calls_.pop_back();
  }

  Site site_of(Address instruction);

 private:
  struct Call {
    Address return_address;
    Site site;  // Worked out when it is first needed, which for most calls is never.
  };

  std::vector<Call> calls_;
};

}  // namespace simcheck::detail::threads::memory
