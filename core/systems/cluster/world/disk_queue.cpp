#include <algorithm>
#include <utility>

#include <simcheck/core/systems/cluster/world/disk_queue.hpp>
#include <simcheck/core/systems/cluster/world/tracing.hpp>

namespace simcheck::detail::world {
namespace {

/// A sync that is cut short needs no case of its own: a power loss may keep unsynced writes anyway.
bool changes_files(const DiskRequest& request) {
  using enum DiskRequest::Kind;
  return request.kind != read && request.kind != sync && request.kind != sync_directory;
}

}  // namespace

Submission begin_request(DiskRequest request, DiskIo io) {
  DiskResult<SyncTicket> begun;
  if (request.kind == DiskRequest::Kind::sync) begun = io.begin_sync(request.path);
  if (request.kind == DiskRequest::Kind::sync_directory) {
    begun = io.begin_sync_directory(request.path);
  }
  return {std::move(request), begun.status, begun.value};
}

DiskCompletion finish_request(const Submission& submission, DiskIo io) {
  using Kind = DiskRequest::Kind;
  const DiskRequest& request = submission.request;
  switch (request.kind) {
    case Kind::read: {
      const auto result = io.read(request.path, request.offset, request.length);
      return {result.status, std::string(result.value)};
    }
    case Kind::write:
      return {io.write(request.path, request.offset, request.bytes)};
    case Kind::append:
      return {io.append(request.path, request.bytes)};
    case Kind::truncate:
      return {io.truncate(request.path, request.length)};
    case Kind::store:
      return {io.store(request.path, request.bytes)};
    case Kind::rename:
      return {io.rename(request.path, request.new_path)};
    case Kind::remove:
      return {io.remove(request.path)};
    case Kind::sync:
    case Kind::sync_directory:
      if (submission.begun != DiskStatus::ok) return {submission.begun};
      return {io.finish_sync(submission.ticket)};
  }
  return {DiskStatus::invalid};
}

Submission& DiskQueue::operator[](Slot slot) {
  if (slot >= submissions_.size()) submissions_.resize(std::size_t{slot} + 1);
  return submissions_[slot];
}

void DiskQueue::add(const Event& completion, Submission submission) {
  const Slot slot = agenda_.add(completion);
  (*this)[slot] = std::move(submission);
  agenda_.set_ready(slot, true);
}

void DiskQueue::abandon(NodeId node, Step& step) {
  if (submissions_.empty()) return;
  std::vector<Slot> in_flight;
  for (Slot slot = 0; slot < agenda_.slots(); ++slot) {
    if (agenda_[slot].is_disk_completion() && agenda_[slot].to == node) in_flight.push_back(slot);
  }
  std::ranges::sort(in_flight, {}, [this](Slot slot) { return agenda_[slot].serial; });
  for (const Slot slot : in_flight) {
    const Submission& submission = submissions_[slot];
    if (changes_files(submission.request) && step.flip("in-flight-lands")) {
      step.log("the request {} had taken effect", agenda_[slot].name.text());
      Disk& disk = hosts_.disk(node);
      if (disk.fenced()) disk.end_process();
      DiskBudget no_faults;
      finish_request(submission, disk.io(step, no_faults));
    }
    agenda_.remove(slot);
  }
}

}  // namespace simcheck::detail::world
