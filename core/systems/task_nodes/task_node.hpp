#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <simcheck/core/systems/cluster/cluster.hpp>
#include <simcheck/core/systems/task_nodes/disk_waits.hpp>
#include <simcheck/core/systems/task_nodes/mailbox.hpp>
#include <simcheck/core/systems/task_nodes/node_executor.hpp>
#include <simcheck/core/systems/tasks/timing.hpp>

namespace simcheck {
namespace detail::task_nodes {

/// Does some I/O in the task's next turn. If the node crashes in it, the task never resumes.
template <class Work>
class DiskWork final : public tasks::Operation {
  using Result = std::invoke_result_t<Work&, DiskIo&>;
  static_assert(!std::is_void_v<Result>, "simcheck: work on a disk must return its status");

 public:
  DiskWork(const NodeContext& context, Work work) : context_(&context), work_(std::move(work)) {}

  bool attempt(tasks::SpawnedTask& /*task*/) override {
    DiskIo io = context_->disk();
    try {
      result_.value.emplace(work_(io));
    } catch (...) {
      result_.exception = std::current_exception();
    }
    return context_->alive();
  }

  Result result() { return result_.take(); }
  [[nodiscard]] std::string awaited() const override { return "the disk"; }

 private:
  const NodeContext* context_;
  Work work_;
  tasks::SlotOf<Result> result_;
};

}  // namespace detail::task_nodes

/// A cluster's node, written as coroutines. At each start it runs its system's `main`:
///
///     using Node = simcheck::TaskNode<Bank>;
///     simcheck::Task<> main(Node& node);
///
/// The node's memory is its tasks' variables. A crash destroys every frame once, after fencing the
/// context, so nothing that a destructor sends, writes or asserts has any effect.
template <class System>
class TaskNode {
  using Message = typename System::Message;
  using Mailbox = detail::task_nodes::Mailbox<Message>;

 public:
  /// It stays valid across awaits, and in destructors.
  [[nodiscard]] const Context<System>& context() const { return *context_; }

  /// Waits for the oldest message of a kind that `filter` accepts. Others stay in the mailbox.
  template <class Kind = Message, class Filter = detail::task_nodes::AcceptAny>
  [[nodiscard]] auto receive(Filter filter = {}) {
    return typename Mailbox::template Receive<Kind, Filter>(mailbox_, {}, std::move(filter));
  }

  /// Sends a message, and waits at most `limit` for a Reply from that node that `filter` accepts.
  /// Without a filter, that may be a late reply to an earlier request.
  template <class Reply, class Filter = detail::task_nodes::AcceptAny>
  Task<std::optional<Reply>> request(NodeId to, Message message, Ticks limit, Filter filter = {}) {
    context_->send(to, std::move(message));
    typename Mailbox::template Receive<Reply, Filter> receive(mailbox_, to, std::move(filter));
    auto reply = co_await detail::tasks::Unlisted(timeout(limit, std::move(receive)));
    if (!reply) co_return std::nullopt;
    co_return std::move(reply->message);
  }

  /// Lets other tasks, messages and faults go first, then gives the result of `work(DiskIo&)`.
  template <class Work>
  [[nodiscard]] auto with_disk(Work work) const {
    return detail::task_nodes::DiskWork<Work>(*context_, std::move(work));
  }

  /// Submits a request that takes from `low` to `high` ticks, and gives its DiskCompletion.
  [[nodiscard]] auto submit(DiskRequest request, Ticks low = 1, Ticks high = 10) {
    auto start = [this, request = std::move(request), low, high](Word name) mutable {
      context_->submit(name, std::move(request), low, high);
    };
    return detail::task_nodes::DiskWaits::Wait<decltype(start)>(disk_waits_, std::move(start));
  }

  // DiskIo's commonest operations, to be awaited.

  [[nodiscard]] auto read(std::string path) const {
    return with_disk([path = std::move(path)](DiskIo& io) { return io.read(path); });
  }
  [[nodiscard]] auto append(std::string path, std::string bytes) const {
    return with_disk([path = std::move(path), bytes = std::move(bytes)](DiskIo& io) {
      return io.append(path, bytes);
    });
  }
  [[nodiscard]] auto sync(std::string path) const {
    return with_disk([path = std::move(path)](DiskIo& io) { return io.sync(path); });
  }
  [[nodiscard]] auto store(std::string path, std::string bytes) const {
    return with_disk([path = std::move(path), bytes = std::move(bytes)](DiskIo& io) {
      return io.store(path, bytes);
    });
  }

  // For the cluster.

  void on_start(Context<System>& context) {
    static_assert(
        requires { Task<>(context.system().main(*this)); },
        "simcheck: a system of TaskNodes needs `simcheck::Task<> main(Node&)`");
    context_.emplace(context);
    executor_.emplace(context);
    executor_->start(context.system().main(*this));
  }

  void on_message(Context<System>& /*context*/, NodeId from, const Message& message) {
    if (auto* receiver = mailbox_.deliver({from, message})) executor_->give_turn(*receiver);
  }

  void on_timer(Context<System>& /*context*/, Word name) { executor_->on_timer(name); }

  void on_disk(Context<System>& /*context*/, Word name, const DiskCompletion& completion) {
    if (auto* waiter = disk_waits_.complete(name, completion)) executor_->give_turn(*waiter);
  }

 private:
  std::optional<Context<System>> context_;
  Mailbox mailbox_;
  detail::task_nodes::DiskWaits disk_waits_;
  std::optional<detail::task_nodes::NodeExecutor>
      executor_;  // Last, since its frames use the others.
};

}  // namespace simcheck
