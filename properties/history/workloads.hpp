#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/kernel/base/random.hpp>
#include <simcheck/properties/history/history.hpp>
#include <simcheck/properties/history/specs/specs.hpp>

// Generated histories, for the tests and the benchmark.
namespace simcheck::detail::history {

struct Workload {
  std::size_t clients = 3;
  std::size_t operations = 6;
  std::uint64_t values = 3;  // How many different ones are written; 0 makes each unique.
  std::uint64_t keys = 1;
  bool erases = true;  // Whether there are puts in a key-value store, and removes in a set.
  bool refuses_misses = false;  // A compare-and-set that misses is refused, as Jepsen has it.
  bool delimits = true;         // Otherwise the pieces of a key's value run together.
  Ratio unknown{0, 1};
  Ratio refused{0, 1};
  /// From this operation on, each runs with these odds on the state of an earlier time.
  std::size_t first_stale = 0;
  Ratio stale{0, 1};
};

/// Runs clients at random against a real object, so that the history is linearizable unless some
/// operation was stale.
template <class Spec>
class Generator {
 public:
  Generator(const Workload& workload, std::uint64_t seed) : workload_(workload), random_(seed) {}

  /// `recorder` has the members of History.
  template <class Recorder>
  void run(Recorder& recorder) {
    std::vector<std::optional<Request>> clients(workload_.clients);
    for (std::size_t open = 0; invoked_ < workload_.operations || open > 0;) {
      const std::size_t client = random_.below(clients.size());
      std::optional<Request>& request = clients[client];
      if (!request) {
        if (invoked_ == workload_.operations) continue;
        const typename Spec::Input input = draw(static_cast<const Spec*>(nullptr));
        request = Request{recorder.invoke(client, input), input};
        ++invoked_;
        ++open;
      } else if (!request->output && !random_.flip(workload_.refused)) {
        request->output = execute(*request);
      } else {
        if (!random_.flip(workload_.unknown)) {
          is_refused(*request) ? recorder.refused(request->id)
                               : recorder.done(request->id, *request->output);
        }
        request.reset();
        --open;
      }
    }
  }

 private:
  struct Request {
    OperationId id = 0;
    typename Spec::Input input;
    std::optional<typename Spec::Output> output = {};
  };

  struct Object {
    Spec now;
    Spec earlier;
  };

  typename Spec::Output execute(const Request& request) {
    constexpr bool has_keys = requires { request.input.key; };
    Object& object = objects_[has_keys ? part_of<Spec>(request.input).value_or(0) : 0];
    if (request.id >= workload_.first_stale && random_.flip(workload_.stale)) {
      return Spec(object.earlier).apply(request.input);
    }
    if (random_.below(2 * workload_.clients) == 0) object.earlier = object.now;
    return object.now.apply(request.input);
  }

  [[nodiscard]] bool is_refused(const Request& request) const {
    if constexpr (std::same_as<Spec, spec::Register<int>>) {
      if (workload_.refuses_misses && request.output == typename Spec::Output(false)) return true;
    }
    return !request.output;
  }

  int fresh() {
    return static_cast<int>(workload_.values == 0 ? invoked_ + 1 : random_.below(workload_.values));
  }
  int recent() {
    if (workload_.values != 0) return fresh();
    return static_cast<int>(invoked_ - random_.below(std::min(invoked_, workload_.clients) + 1));
  }

  auto draw(const spec::Register<int>* /*spec*/) {
    const std::uint64_t verb = random_.below(3);
    if (verb == 0) return Spec::read();
    const int value = fresh();
    return verb == 1 ? Spec::write(value) : Spec::compare_and_set(recent(), value);
  }

  auto draw(const spec::KeyValue<int>* /*spec*/) {
    const auto key = static_cast<int>(random_.below(workload_.keys));
    const std::uint64_t verb = random_.below(5);
    if (verb < 2) return Spec::get(key);
    const int number = fresh();
    const std::string value =
        workload_.delimits ? fmt::format("<{}>", number) : fmt::format("{:b}", number);
    return verb == 2 && workload_.erases ? Spec::put(key, value) : Spec::append(key, value);
  }

  auto draw(const spec::Queue<int>* /*spec*/) {
    return random_.below(2) == 0 ? Spec::enqueue(fresh()) : Spec::dequeue();
  }

  /// With one key the whole set is read, too.
  auto draw(const spec::Set<int>* /*spec*/) {
    const std::uint64_t verb = random_.below(5);
    if (verb == 0 && workload_.keys == 1) return Spec::read();
    if (verb <= 1) return Spec::contains(recent());
    return verb == 2 && workload_.erases ? Spec::remove(recent()) : Spec::add(fresh());
  }

  Workload workload_;
  Random random_;
  std::size_t invoked_ = 0;
  std::map<std::uint64_t, Object> objects_;
};

template <class Spec>
History<Spec> generate_history(const Workload& workload, std::uint64_t seed) {
  History<Spec> history;
  Generator<Spec>(workload, seed).run(history);
  return history;
}

}  // namespace simcheck::detail::history
