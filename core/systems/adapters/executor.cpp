#include <typeindex>
#include <unordered_map>

#include <simcheck/core/systems/adapters/executor.hpp>

namespace simcheck {
namespace {

/// Compilers number lambdas differently, but agree on what comes before the first parenthesis of
/// `Client::send(int)::{lambda()#1}`.
Word name_of_home(const std::type_info& lambda) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  std::string name = detail::model::demangled(lambda);
  for (std::size_t at = 0; (at = name.find(anonymous)) != std::string::npos;) {
    name.erase(at, anonymous.size());
  }
  name.resize(std::min(name.find_first_of("(<["), name.size()));
  const bool usable = !name.empty() && name.find_first_of(" ${") == std::string::npos;
  return usable ? Word::intern(name) : "callback";
}

Word name_of_callback(const Executor::Callback& callback) {
  thread_local std::unordered_map<std::type_index, Word> names;
  Word& name = names[callback.target_type()];
  if (name.empty()) name = name_of_home(callback.target_type());
  return name;
}

}  // namespace

Executor::Ticket Executor::add(Word verb, Instant due, Callback callback, Word name) {
  Action action(verb, name.empty() ? name_of_callback(callback) : name);
  action.handle = ++last_ticket_;
  action.cause = Step::current().number();
  pending_[{due, last_ticket_}] = {action, std::move(callback)};
  due_[last_ticket_] = due;
  return last_ticket_;
}

bool Executor::cancel(Ticket ticket) {
  const auto entry = due_.extract(ticket);
  if (entry) pending_.erase({entry.mapped(), ticket});
  return !entry.empty();
}

void Executor::actions(Actions& enabled) const {
  for (const auto& [key, pending] : pending_) {
    if (key.first != pending_.begin()->first.first || key.first == Instant::never()) return;
    enabled.add(pending.action);
    if (order_ == Order::fifo) return;
  }
}

std::optional<Action> Executor::calm() const {
  if (pending_.empty() || pending_.begin()->first.first == Instant::never()) return std::nullopt;
  return pending_.begin()->second.action;
}

void Executor::apply(const Action& action, Step& /*step*/) {
  now_ = due_.extract(action.handle).mapped();
  pending_.extract({now_, action.handle}).mapped().callback();
}

}  // namespace simcheck
