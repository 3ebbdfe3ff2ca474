#pragma once

#include <vector>

#include <simcheck/core/systems/cluster/disk_request.hpp>
#include <simcheck/core/systems/cluster/world/agenda.hpp>
#include <simcheck/core/systems/cluster/world/hosts.hpp>

namespace simcheck::detail::world {

/// A request that is in flight. A sync has begun already, and has the outcome of that.
struct Submission {
  DiskRequest request;
  DiskStatus begun = DiskStatus::ok;
  SyncTicket ticket = {};
  SIMCHECK_FIELDS(request, begun, ticket)
};

/// Does the part of a request that happens when it is submitted.
Submission begin_request(DiskRequest request, DiskIo io);
/// Does the rest.
DiskCompletion finish_request(const Submission& submission, DiskIo io);

/// The disk requests that are in flight. Each is an event in the agenda, and takes effect in the
/// step in which it completes. They may complete in any order that their times allow.
class DiskQueue {
 public:
  DiskQueue(Hosts& hosts, Agenda& agenda) : hosts_(hosts), agenda_(agenda) {}

  void add(const Event& completion, Submission submission);
  /// The submission of a completion's slot. It stays until the slot is used again.
  const Submission& operator[](Slot slot) const { return submissions_[slot]; }
  Submission& operator[](Slot slot);
  void copy_from(const DiskQueue& other) { submissions_ = other.submissions_; }

  /// Removes the requests of a node whose process has ended. Each change among them may have
  /// reached the operating system's cache, though the node never heard so.
  void abandon(NodeId node, Step& step);

 private:
  Hosts& hosts_;
  Agenda& agenda_;
  std::vector<Submission> submissions_;  // By slot.
};

}  // namespace simcheck::detail::world
