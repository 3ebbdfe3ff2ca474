#include <algorithm>
#include <deque>
#include <optional>
#include <vector>

#include <simcheck/properties/suites/tasks/scenarios.hpp>

namespace simcheck::detail::task_suite {
namespace {

/// Spawns `work(0)`, `work(1)` and so on as NAME1, NAME2 and so on.
template <class Work>
std::vector<TaskHandle<>> spawn_each(Word name, int count, const Work& work) {
  std::vector<TaskHandle<>> handles;
  handles.reserve(count);
  for (int i = 0; i < count; ++i) handles.push_back(spawn(Word(name, i + 1), work(i)));
  return handles;
}

Task<> join_each(std::vector<TaskHandle<>> handles) {
  for (const TaskHandle<>& handle : handles) co_await handle.join();
}

struct Counter {
  Bug bug;
  Mutex mutex{"guard"};
  SharedVariable<int> value{"value"};
  SharedVariable<int> increments{"increments"};

  Task<> increment() {
    Lock lock = co_await mutex.scoped_lock();
    const int seen = value.get();
    if (bug == Bug::lost_update) {
      lock.unlock();
      co_await lock.lock();
    }
    value.set(seen + 1);
    Step::current().equal("no-lost-update", ++increments.edit(), seen + 1);
  }
};

struct Bank {
  struct Account {
    explicit Account(int number) : mutex(Word("account", number + 1)) {}

    Mutex mutex;
    int balance = 10;
  };

  Bug bug;
  std::deque<Account> accounts = {};

  Task<> transfer(int payer, int payee) {
    const int first = bug == Bug::lock_order ? payer : std::min(payer, payee);
    const int second = first == payer ? payee : payer;
    const Lock first_lock = co_await accounts[first].mutex.scoped_lock();
    const Lock second_lock = co_await accounts[second].mutex.scoped_lock();
    --accounts[payer].balance;
    ++accounts[payee].balance;
  }
};

struct StartSignal {
  Bug bug;
  Mutex mutex{"guard"};
  ConditionVariable changed{"changed"};
  SharedVariable<bool> started{"started"};

  Task<> await_start() {
    if (started.get()) co_return;
    Lock lock = co_await mutex.scoped_lock();
    if (bug == Bug::lost_wakeup) co_await changed.wait(lock);
    while (!started.get()) {
      co_await changed.wait(lock);
      Step::current().sometimes("worker-is-notified", true);
    }
  }

  Task<> start() {
    const Lock lock = co_await mutex.scoped_lock();
    started.set(true);
    changed.notify_all();
  }
};

struct BoxOffice {
  Bug bug;
  Mutex mutex{"till"};
  SharedVariable<int> seats{"seats", 1};

  Task<> buy() {
    if (seats.get() == 0) co_return;
    const Lock lock = co_await mutex.scoped_lock();
    if (bug != Bug::check_then_act && seats.get() == 0) {
      Step::current().sometimes("seat-goes-meanwhile", true);
      co_return;
    }
    const int left = seats.get() - 1;
    seats.set(left);
    Step::current().always("never-oversold", left >= 0, "{} seats are left", left);
  }
};

struct Uploader {
  Bug bug;
  Mutex connection{"connection"};
  SharedVariable<int> parts_sent{"parts_sent"};

  Task<> send_parts() {
    parts_sent.set(1);
    co_await yield();
    parts_sent.set(2);
  }

  Task<> upload() {
    if (bug == Bug::cancel_leaks_lock) {
      co_await connection.lock();
      co_await send_parts();
      connection.unlock();
    } else {
      const Lock lock = co_await connection.scoped_lock();
      co_await send_parts();
    }
  }

  Task<> abort(const TaskHandle<>& running) {
    running.cancel();
    const Lock lock = co_await connection.scoped_lock();
    Step::current().sometimes("upload-is-cut-short", parts_sent.get() == 1);
  }
};

struct Service {
  static constexpr Ticks patience = 10;

  Bug bug;
  Channel<int> questions{"questions"};
  Channel<int> replies{"replies"};

  /// Each reply is the question itself, so the client can tell what it answers.
  Task<> serve() {
    while (true) {
      const std::optional<int> request = co_await questions.receive();
      if (!request) co_return;
      replies.try_send(*request);
    }
  }

  Task<int> reply_to(int request) {
    while (true) {
      const std::optional<int> reply = co_await replies.receive();
      if (reply == request || bug == Bug::stale_reply) co_return *reply;
      Step::current().sometimes("late-reply-is-dropped", true);
    }
  }

  Task<> ask() {
    for (int request = 1; request <= 2; ++request) {
      questions.try_send(request);
      const std::optional<int> reply = co_await timeout(patience, reply_to(request));
      if (reply) Step::current().equal("reply-fits-question", request, *reply);
    }
    questions.close();
  }
};

/// The version is odd while a write is under way.
struct SequenceLock {
  Bug bug;
  SharedVariable<int> version{"version"};
  SharedVariable<int> low{"low"};
  SharedVariable<int> high{"high"};

  Task<> write() {
    version.set(1);
    low.set(1);
    co_await yield();
    high.set(1);
    version.set(2);
  }

  Task<> try_to_read() {
    const int before = version.get();
    if (before % 2 == 1) co_return;
    co_await yield();
    const int seen_low = low.get();
    const int seen_high = high.get();
    const int after = version.get();
    const bool undisturbed = bug == Bug::torn_read ? after / 2 == before / 2 : after == before;
    Step::current().sometimes("read-is-disturbed", !undisturbed);
    if (undisturbed) Step::current().equal("no-torn-read", seen_low, seen_high);
  }
};

struct WarmUp {
  static constexpr int stages = 12;

  Bug bug;
  EventFlag loaded{"loaded"};

  Task<> load() {
    loaded.set();
    co_return;
  }

  Task<> serve() {
    for (int stage = 0; stage < stages; ++stage) co_await yield();
    if (bug != Bug::early_use) co_await loaded.wait();
    Step::current().always("loaded-before-use", loaded.is_set());
  }
};

/// Runs two named tasks to their ends.
Task<> run_both(Word first_name, Task<> first, Word second_name, Task<> second) {
  const TaskHandle<> one = spawn(first_name, std::move(first));
  const TaskHandle<> other = spawn(second_name, std::move(second));
  co_await one.join();
  co_await other.join();
}

}  // namespace

Task<> counter(Bug bug, int workers) {
  Counter counter{bug};
  const auto work = [&counter](int /*worker*/) { return counter.increment(); };
  co_await join_each(spawn_each("worker", workers, work));
}

Task<> transfers(Bug bug, int workers) {
  Bank bank{bug};
  for (int i = 0; i < workers; ++i) bank.accounts.emplace_back(i);
  const auto work = [&](int teller) { return bank.transfer(teller, (teller + 1) % workers); };
  co_await join_each(spawn_each("teller", workers, work));
  for (const Bank::Account& account : bank.accounts) {
    Step::current().equal("money-comes-round", 10, account.balance);
  }
}

Task<> start_signal(Bug bug, int workers) {
  StartSignal signal{bug};
  const auto work = [&signal](int /*worker*/) { return signal.await_start(); };
  std::vector<TaskHandle<>> handles = spawn_each("worker", workers - 1, work);
  handles.push_back(spawn("starter", signal.start()));
  co_await join_each(std::move(handles));
}

Task<> last_seat(Bug bug, int workers) {
  BoxOffice office{bug};
  const auto work = [&office](int /*buyer*/) { return office.buy(); };
  co_await join_each(spawn_each("buyer", workers, work));
}

Task<> upload(Bug bug) {
  Uploader uploader{bug};
  const TaskHandle<> running = spawn("uploader", uploader.upload());
  const TaskHandle<> user = spawn("user", uploader.abort(running));
  try {
    co_await running.join();
  } catch (const Cancelled&) {
    Step::current().count("cancelled-uploads");
  }
  co_await user.join();
}

Task<> requests(Bug bug) {
  Service service{bug};
  co_await run_both("server", service.serve(), "client", service.ask());
}

Task<> sequence_lock(Bug bug) {
  SequenceLock lock{bug};
  co_await run_both("writer", lock.write(), "reader", lock.try_to_read());
}

Task<> warm_up(Bug bug) {
  WarmUp service{bug};
  co_await run_both("loader", service.load(), "service", service.serve());
}

}  // namespace simcheck::detail::task_suite
