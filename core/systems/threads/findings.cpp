#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <optional>
#include <unordered_map>
#include <utility>

#include <simcheck/core/systems/threads/findings.hpp>
#include <simcheck/core/systems/threads/machine/modules.hpp>
#include <simcheck/core/systems/threads/runtime.hpp>

namespace simcheck::detail::threads {
namespace {

constexpr std::size_t most_threads_shown = 20;

std::optional<std::string> variable_name(Address address) {
  const std::optional<machine::Variable> variable = machine::variable_at(address);
  if (!variable || variable->name.empty()) return std::nullopt;
  return variable->name + (variable->offset > 0 ? fmt::format("+{}", variable->offset) : "");
}

std::string name_of_thread(const Runtime& runtime, std::size_t index) {
  return index < runtime.threads().size() ? runtime.threads()[index]->name.text() : "a thread";
}

memory::Block* block_near(Address address) {
  if (!machine::heaps.contains(address)) return nullptr;
  memory::Heap* const heap = memory::Heap::holding(address);
  return heap != nullptr ? heap->block_near(address) : nullptr;
}

std::string origin_of(const memory::Block& block) {
  return fmt::format("a block of {} bytes allocated{}", block.size,
                     block.allocated_at == memory::Site::none
                         ? " before the test"
                         : machine::place_of(memory::stack_of(block.allocated_at)));
}

std::string describe_memory(const Runtime& runtime, Address address) {
  if (const memory::Block* block = block_near(address)) {
    return fmt::format("byte {} of {}", address - block->address, origin_of(*block));
  }
  if (machine::stacks.contains(address)) {
    return "a local variable of " + name_of_thread(runtime, machine::Fiber::index_of(address));
  }
  return variable_name(address).value_or("memory that has no name");
}

/// A failure's site must survive edits, so it names the file alone. Its address has the line too.
struct Blame {
  explicit Blame(const machine::Stack& stack) {
    const std::vector<machine::Frame> frames = machine::frames_of(stack);
    if (frames.empty()) return;
    site = frames[0].is_users ? frames[0].file : frames[0].library;
    address = frames[0].place();
  }

  std::string site;
  std::string address;
};

[[noreturn]] void fail_and_end(Thread& thread, model::Failure failure) {
  failure.survived = true;
  thread.runtime->step().fail(failure);
  thread.runtime->end_process(thread);
}

/// The message is the thread's name, `action`, its stack and `rest`.
[[noreturn]] void fail_here(Thread& thread, Word property, std::string site,
                            std::string_view action, std::string_view rest = {}) {
  const machine::Stack stack = Runtime::stack_of(thread);
  Blame blame(stack);
  if (Trace* trace = thread.runtime->step().trace()) {
    trace->mark(thread.name, "crash", fmt::format("as it {}{}", action, machine::place_of(stack)));
  }
  fail_and_end(thread, {property.text(),
                        fmt::format("{} {}{}{}", thread.name.text(), action,
                                    machine::backtrace_of(stack), rest),
                        site.empty() ? blame.site : std::move(site), blame.address});
}

std::string freeing_of(const Runtime& runtime, const memory::Block& block) {
  if (block.freed_at == memory::Site::none) return "\nIt was freed before the test.";
  return fmt::format("\n{} freed it{}", name_of_thread(runtime, block.freed_by),
                     machine::backtrace_of(memory::stack_of(block.freed_at)));
}

const char* verb_of(const memory::Access& access, bool past) {
  if (access.kind == memory::Access::free) return past ? "freed it" : "frees it";
  if (access.is_atomic()) {
    if (access.writes()) return past ? "wrote it atomically" : "writes it atomically";
    return past ? "read it atomically" : "reads it atomically";
  }
  if (access.writes()) return past ? "wrote it" : "writes it";
  return past ? "read it" : "reads it";
}

/// For each thread, what it waits for and where.
std::string list_threads(Runtime& runtime) {
  std::string text;
  std::size_t count = 0;
  for (const std::unique_ptr<Thread>& thread : runtime.threads()) {
    if (thread->state == Thread::State::ended || ++count > most_threads_shown) continue;
    const std::string doing = thread->state == Thread::State::blocked
                                  ? "waits for " + awaited_by(*thread)
                                  : (thread->is_ready() ? "is running" : "spins");
    text += fmt::format("\n{} {}{}", thread->name.text(), doing,
                        machine::backtrace_of(Runtime::stack_of(*thread)));
  }
  if (count > most_threads_shown) text += fmt::format("\nand {} more", count - most_threads_shown);
  return text;
}

const Thread* blocker_of(const Thread& thread) {
  if (thread.state != Thread::State::blocked) return nullptr;
  return thread.wait.object != nullptr ? thread.wait.object->owner : thread.wait.thread;
}

/// Such as "t1 -> t2 -> t1". Empty if no thread waits, through others, for itself.
std::string find_cycle(const Runtime& runtime) {
  std::unordered_map<const Thread*, const Thread*> reached_from;
  for (const std::unique_ptr<Thread>& start : runtime.threads()) {
    const Thread* first = start.get();
    while (first != nullptr && reached_from.emplace(first, start.get()).second) {
      first = blocker_of(*first);
    }
    if (first == nullptr || reached_from[first] != start.get()) continue;
    std::string text = first->name.text();
    const Thread* thread = first;
    do {
      thread = blocker_of(*thread);
      text += " -> " + thread->name.text();
    } while (thread != first);
    return text;
  }
  return {};
}

}  // namespace

std::string name_of(Runtime& runtime, SyncObject& object) {
  const std::string_view kind = object.kind;
  if (kind.empty()) return {};
  if (const auto name = variable_name(object.address)) return fmt::format("{} {}", kind, *name);
  if (object.label == 0) {
    runtime.labelled_kinds.push_back(object.kind);
    object.label = static_cast<std::uint32_t>(std::ranges::count(runtime.labelled_kinds, kind));
  }
  return fmt::format("{} #{}", kind, object.label);
}

std::string awaited_by(Thread& thread) {
  const Wait& wait = thread.wait;
  if (wait.thread != nullptr) return "the end of " + wait.thread->name.text();
  if (wait.object == nullptr) {
    if (wait.deadline == never) return "the end of time";
    return fmt::format("{:g} ms", static_cast<double>(wait.deadline - thread.runtime->now()) / 1e6);
  }
  const Thread* const owner = wait.object->owner;
  std::string text = name_of(*thread.runtime, *wait.object);
  if (owner == nullptr) return text;
  return fmt::format("{} (held by {}{})", text, owner->name.text(),
                     owner->state == Thread::State::ended ? ", which has ended" : "");
}

std::string next_move_of(Thread& thread) {
  const Operation& next = thread.next;
  const std::string object = next.object != nullptr ? name_of(*thread.runtime, *next.object) : "";
  return fmt::format("before it {}{}{}{}", next.verb, object.empty() ? "" : " ", object,
                     machine::place_of(Runtime::stack_of(thread)));
}

void narrate(Thread& thread, std::string_view verb, SyncObject* object, std::string_view rest) {
  thread.runtime->step().trace()->log(fmt::format(
      "{}{}{}{}", verb, object != nullptr ? ' ' + name_of(*thread.runtime, *object) : "", rest,
      machine::place_of(Runtime::stack_of(thread))));
}

void report_deadlock(Runtime& runtime) {
  const std::string cycle = find_cycle(runtime);
  const std::string headline = cycle.empty()
                                   ? "every thread that is left waits, and nothing can wake one"
                                   : "threads wait for each other: " + cycle;
  runtime.step().fail(deadlock_finding, headline + list_threads(runtime));
}

void report_endless_spinning(Runtime& runtime) {
  runtime.step().fail(
      endless_finding,
      "every thread that can run spins, and none changes anything" + list_threads(runtime));
}

void report_overrun(Runtime& runtime) {
  runtime.step().fail(endless_finding,
                      fmt::format("threads are still at work after {} fair time slices; if they "
                                  "only need longer, raise max_steps{}",
                                  runtime.options().max_steps, list_threads(runtime)));
}

bool is_suppressed(const Runtime& runtime, const memory::RaceDetector::Race& race) {
  const machine::Stack earlier = memory::stack_of(race.earlier.site);
  const machine::Stack later = memory::stack_of(race.later.site);
  const std::string variable = variable_name(race.address).value_or("");
  const auto matches = [&](std::string_view text) {
    return variable.find(text) != variable.npos || machine::mentions(earlier, text) ||
           machine::mentions(later, text);
  };
  // libstdc++ 12 releases the lock within an atomic<shared_ptr> with relaxed order.
  const auto is_within_atomic_pointer = [](const machine::Stack& stack) {
    return machine::mentions(stack, "shared_ptr_atomic.h");
  };
  return (is_within_atomic_pointer(earlier) && is_within_atomic_pointer(later)) ||
         std::ranges::any_of(runtime.options().suppress, matches);
}

void report_race(Thread& thread, const memory::RaceDetector::Race& race) {
  Runtime& runtime = *thread.runtime;
  const Thread& rival = *runtime.threads()[race.earlier.thread];
  const machine::Stack earlier = memory::stack_of(race.earlier.site);
  const machine::Stack later = Runtime::stack_of(thread);
  const std::string memory = describe_memory(runtime, race.address);
  if (Trace* trace = runtime.step().trace()) {
    trace->mark_at(race.earlier.step, rival.name, "race",
                   fmt::format("on {}: {}{}", memory, verb_of(race.earlier, true),
                               machine::place_of(earlier)));
    trace->mark(
        thread.name, "race",
        fmt::format("on {}: {}{}", memory, verb_of(race.later, false), machine::place_of(later)));
  }

  std::string message = fmt::format(
      "nothing orders two accesses to {}\n{} {}{}\n{} {} in step {}{}", memory, thread.name.text(),
      verb_of(race.later, false), machine::backtrace_of(later), rival.name.text(),
      verb_of(race.earlier, true), race.earlier.step, machine::backtrace_of(earlier));
  for (const machine::Stack* stack : {&later, &earlier}) {
    const std::string library = machine::prebuilt_library_on(*stack);
    if (library.empty()) continue;
    message += fmt::format(
        "\nThe atomic operations of {0} are not seen. If they order these accesses, use --set "
        "suppress=[{0}].",
        library);
    break;
  }
  // Either access may come first.
  const Blame one(earlier);
  const Blame other(later);
  const auto both = [](const std::string& left, const std::string& right) {
    return left == right ? left : std::min(left, right) + " and " + std::max(left, right);
  };
  const std::optional<machine::Variable> variable = machine::variable_at(race.address);
  fail_and_end(
      thread, {race_finding.text(), message, variable ? variable->name : both(one.site, other.site),
               both(one.address, other.address)});
}

void report_bad_address(Thread& thread, std::string_view action, Address address) {
  const memory::Block* const block = block_near(address);
  if (block == nullptr) {
    fail_here(thread, overflow_finding, {},
              fmt::format("{} outside any block of the heap", action));
  }
  const std::size_t offset = address - block->address;
  const std::string what = fmt::format("{} at byte {} of {}", action, offset, origin_of(*block));
  if (block->freed && offset < block->size) {
    fail_here(thread, freed_finding, {}, what, freeing_of(*thread.runtime, *block));
  }
  fail_here(thread, overflow_finding, {}, what);
}

void report_bad_free(Thread& thread, Address address, const memory::Block* block) {
  if (block == nullptr || block->address != address) {
    report_crash(thread, "invalid free", "frees a pointer that the allocator never returned");
  }
  fail_here(thread, double_free_finding, {}, "frees " + origin_of(*block),
            freeing_of(*thread.runtime, *block));
}

void report_misuse(Thread& thread, const char* kind, std::string_view action) {
  fail_here(thread, misuse_finding, kind, action);
}

void report_crash(Thread& thread, std::string kind, std::string_view action) {
  if (machine::under_debugger()) std::raise(SIGTRAP);
  fail_here(thread, crash_finding, std::move(kind), action);
}

void report_termination() {
  const Entry thread(__builtin_return_address(0));
  if (!thread) std::abort();
  if (std::current_exception() == nullptr) {
    report_crash(*thread, "terminate",
                 "calls std::terminate, as destroying a std::thread that was not joined does");
  }
  const model::Failure thrown = model::current_exception_failure();
  fail_here(*thread, "exception", thrown.site,
            fmt::format("throws {} ({}), and nothing catches it", thrown.site, thrown.message));
}

void report_unmodelled(Thread& thread, std::string_view what) {
  thread.runtime->step().inconclusive(fmt::format("a thread {}{}, which is not modelled", what,
                                                  machine::place_of(Runtime::stack_of(thread))));
  thread.runtime->end_process(thread);
}

void report_fatal_signal(int signal, Address instruction, Address touched) {
  Thread* const thread = own_thread;
  if (thread == nullptr || thread->runtime->over()) return;
  // A fault within an interposer, as on a null mutex, is its caller's.
  if (base::in_code_under_test) thread->caller = instruction + 1;
  base::in_code_under_test = false;

  const std::string name = fmt::format("SIG{}", ::sigabbrev_np(signal));
  const Address guard = thread->fiber->memory().begin;
  if (signal == SIGSEGV && touched < guard && touched >= guard - machine::stack_size) {
    // Which of the recursing functions ran out is an accident, so there is no address.
    fail_and_end(*thread, {crash_finding.text(),
                           fmt::format("{} overflows its stack{}", thread->name.text(),
                                       machine::backtrace_of(Runtime::stack_of(*thread))),
                           "stack overflow"});
  }
  constexpr Address null_page = 4096;
  const bool null = signal == SIGSEGV && touched < null_page;
  fail_here(*thread, crash_finding, name,
            fmt::format("gets {}{}", name, null ? " on a null pointer" : ""));
}

void report_blocked_call(Address instruction) {
  Thread* const thread = own_thread;
  if (thread == nullptr) return;
  base::in_code_under_test = false;
  thread->caller = instruction + 1;
  const std::optional<std::string> name = machine::libc_function_of(Runtime::stack_of(*thread));
  report_unmodelled(*thread, "blocks in " + name.value_or("a system call of its own"));
}

}  // namespace simcheck::detail::threads
