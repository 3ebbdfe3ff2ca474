#include <array>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <vector>

#include <simcheck/properties/explore/distributed/trap.hpp>
#include <simcheck/properties/search/process/crash.hpp>

namespace simcheck::detail::explore::distributed {
namespace {

constexpr std::array trapped_signals = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

std::array<struct sigaction, trapped_signals.size()> untrapped_actions;
bool traps_are_set = false;
constinit thread_local sigjmp_buf* landing = nullptr;

void restore_signals() {
  for (std::size_t i = 0; i < trapped_signals.size(); ++i) {
    sigaction(trapped_signals[i], &untrapped_actions[i], nullptr);
  }
}

void jump_out(int signal) {
  if (landing != nullptr) siglongjmp(*landing, signal);
  restore_signals();
  std::raise(signal);
}

/// Where the handler runs, which after an endless recursion cannot be the thread's own stack.
class SignalStack {
 public:
  SignalStack() {
    const stack_t stack = {.ss_sp = bytes_.data(), .ss_flags = 0, .ss_size = bytes_.size()};
    sigaltstack(&stack, &outer_);
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack() { sigaltstack(&outer_, nullptr); }

 private:
  std::vector<char> bytes_ = std::vector<char>(std::size_t{64} << 10);
  stack_t outer_{};
};

/// Puts back what a jump or an exception would leave pointing into dead frames.
class TrapScope {
 public:
  TrapScope() = default;
  TrapScope(const TrapScope&) = delete;
  TrapScope& operator=(const TrapScope&) = delete;
  ~TrapScope() {
    landing = outer_;
    model::CurrentStep::active = step_;
  }

 private:
  sigjmp_buf* outer_ = landing;
  Step* step_ = model::CurrentStep::active;
};

}  // namespace

CrashTraps::CrashTraps() {
  struct sigaction action = {};
  action.sa_handler = jump_out;
  action.sa_flags = SA_ONSTACK | SA_NODEFER;  // Nothing is blocked, so no mask need be saved.
  for (std::size_t i = 0; i < trapped_signals.size(); ++i) {
    sigaction(trapped_signals[i], &action, &untrapped_actions[i]);
  }
  traps_are_set = true;
}

CrashTraps::~CrashTraps() {
  traps_are_set = false;
  restore_signals();
}

std::optional<model::Failure> trapped(const std::function<void()>& call) {
  if (!traps_are_set) {
    call();
    return std::nullopt;
  }
  static thread_local const SignalStack stack;
  const TrapScope scope;
  sigjmp_buf here;
  if (sigsetjmp(here, 0) != 0)
    return model::Failure{std::string(process::crash_property), "a fatal signal"};
  landing = &here;
  call();
  return std::nullopt;
}

void trapped(run::Run& run, const std::function<void()>& call) {
  if (std::optional<model::Failure> crash = trapped(call)) run.fail(*crash);
}

}  // namespace simcheck::detail::explore::distributed
