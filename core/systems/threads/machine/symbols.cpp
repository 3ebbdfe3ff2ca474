#include <backtrace.h>
#include <cxxabi.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <unwind.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <unordered_map>

#include <simcheck/core/systems/threads/machine/modules.hpp>
#include <simcheck/core/systems/threads/machine/symbols.hpp>

namespace simcheck::detail::threads::machine {
namespace {

constexpr std::size_t most_frames_captured = 128;
constexpr std::size_t most_frames_shown = 6;

void ignore_error(void* /*data*/, const char* /*message*/, int /*number*/) {}

backtrace_state* debugging_information() {
  static backtrace_state* const state =
      ::backtrace_create_state("/proc/self/exe", 0, ignore_error, nullptr);
  return state;
}

std::string_view after_last(std::string_view text, char separator) {
  return text.substr(text.rfind(separator) + 1);
}

/// The name without its return type, template arguments and parameters.
std::string short_name(const char* symbol) {
  if (symbol == nullptr) return {};
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  std::string name;
  int depth = 0;
  for (const char letter : std::string_view(demangled ? demangled.get() : symbol)) {
    if (letter == '<' || letter == '(' || letter == '[') ++depth;
    if (depth == 0) name += letter;
    if (depth > 0 && (letter == '>' || letter == ')' || letter == ']')) --depth;
  }
  for (std::size_t at = 0; (at = name.find(" const")) != std::string::npos;) name.erase(at, 6);
  for (std::size_t at = 0; (at = name.find("::::")) != std::string::npos;) name.erase(at, 2);
  name.erase(name.find_last_not_of(' ') + 1);
  name = after_last(name, ' ');
  return name.starts_with("::") ? name.substr(2) : name;
}

bool is_users_source(std::string_view path) {
  const auto has = [path](std::string_view part) { return path.find(part) != path.npos; };
  return !path.empty() && !has("/usr/include/") && !has("/usr/lib/") && !has("/usr/bin/../") &&
         !has("/include/c++/") && !has("core/kernel/") && !has("core/systems/threads/") &&
         !has("properties/threads/") && !has("tools/threads/");
}

bool is_language_runtime(std::string_view library) {
  return library == "libc" || library == "libstdc++" || library == "libgcc_s" || library == "libm";
}

std::optional<Variable> symbol_at(Address address) {
  struct Query {
    Address address;
    std::optional<Variable> found;
  } query{address, {}};
  const auto take = [](void* data, Address /*address*/, const char* name, Address start, Address) {
    Query& asked = *static_cast<Query*>(data);
    if (name != nullptr) asked.found = {short_name(name), asked.address - start};
  };
  ::backtrace_syminfo(debugging_information(), address, take, ignore_error, &query);
  return query.found;
}

/// Every function at a return address, inlined ones first. There is at least one.
const std::vector<Frame>& all_frames_at(Address return_address) {
  static std::unordered_map<Address, std::vector<Frame>> cache;
  const auto [entry, is_new] = cache.try_emplace(return_address);
  std::vector<Frame>& frames = entry->second;
  if (!is_new) return frames;

  const Address call = return_address - 1;
  const auto add = [](void* data, Address, const char* path, int line, const char* function) {
    if (path == nullptr) return 0;
    static_cast<std::vector<Frame>*>(data)->push_back({short_name(function),
                                                       std::string(after_last(path, '/')),
                                                       line,
                                                       {},
                                                       is_users_source(path)});
    return 0;
  };
  ::backtrace_pcinfo(debugging_information(), call, add, ignore_error, &frames);
  if (frames.empty()) frames.push_back({symbol_at(call).value_or(Variable()).name});

  Dl_info module = {};
  if (!known_code.program.contains(call) && ::dladdr(pointer_to(call), &module) != 0) {
    const std::string_view file = after_last(module.dli_fname, '/');
    for (Frame& frame : frames) {
      frame.library = file.substr(0, file.find(".so"));
      frame.is_users = frame.is_users && !is_language_runtime(frame.library);
    }
  }
  return frames;
}

}  // namespace

Stack capture_stack(Address return_address) {
  struct Walk {
    Address first;
    Stack stack;
  } walk{return_address, {}};
  const auto add = [](_Unwind_Context* context, void* data) {
    Walk& so_far = *static_cast<Walk*>(data);
    int interrupted = 0;
    // A frame that a signal interrupted stands at an instruction, and not after a call.
    Address address = _Unwind_GetIPInfo(context, &interrupted);
    address += interrupted != 0 ? 1 : 0;
    if (address != 0 && (address == so_far.first || !so_far.stack.empty())) {
      so_far.stack.push_back(address);
    }
    return so_far.stack.size() < most_frames_captured ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(add, &walk);
  if (walk.stack.empty()) walk.stack.push_back(return_address);
  return walk.stack;
}

std::string Frame::place() const {
  if (is_users) return fmt::format("{}:{}", file, line);
  return function.empty() ? library : fmt::format("{} of {}", function, library);
}

std::vector<Frame> frames_of(const Stack& stack) {
  std::vector<Frame> frames;
  for (const Address address : stack) {
    for (const Frame& frame : all_frames_at(address)) {
      const bool prebuilt = !frame.library.empty() && !is_language_runtime(frame.library) &&
                            !frame.function.starts_with("std::");
      // The compiler may have split one function in two.
      if (!frames.empty() && frames.back().place() == frame.place()) continue;
      if (frame.is_users || (prebuilt && frames.empty())) frames.push_back(frame);
    }
  }
  return frames;
}

std::string place_of(const Stack& stack) {
  const std::vector<Frame> frames = frames_of(stack);
  if (frames.empty()) return {};
  if (frames[0].is_users) return " at " + frames[0].place();
  return " in " + frames[0].place() + (frames.size() > 1 ? ", from " + frames[1].place() : "");
}

std::string backtrace_of(const Stack& stack) {
  std::string text;
  std::size_t shown = 0;
  for (const Frame& frame : frames_of(stack)) {
    if (shown == most_frames_shown) break;
    text += fmt::format("\n    {} {}",
                        shown++ > 0      ? "from"
                        : frame.is_users ? "at"
                                         : "in",
                        frame.place());
    // The name of a lambda says nothing.
    const bool named = !frame.function.empty() && frame.function.find("operator") == text.npos &&
                       frame.function.find("_FUN") == text.npos;
    if (frame.is_users && named) text += " in " + frame.function;
  }
  return text;
}

bool mentions(const Stack& stack, std::string_view text) {
  return std::ranges::any_of(stack, [text](Address address) {
    return std::ranges::any_of(all_frames_at(address), [text](const Frame& frame) {
      return frame.function.find(text) != text.npos || frame.library.find(text) != text.npos ||
             fmt::format("{}:{}", frame.file, frame.line).find(text) != text.npos;
    });
  });
}

std::string prebuilt_library_on(const Stack& stack) {
  for (const Address address : stack) {
    const Frame& frame = all_frames_at(address).front();
    if (frame.file.empty() && !frame.library.empty() && !is_language_runtime(frame.library)) {
      return frame.library;
    }
  }
  return {};
}

std::optional<std::string> libc_function_of(const Stack& stack) {
  std::optional<std::string> name;
  for (const Address address : stack) {
    if (!known_code.libc.contains(address)) break;
    Dl_info symbol = {};
    if (::dladdr(pointer_to(address - 1), &symbol) == 0 || symbol.dli_sname == nullptr) continue;
    std::string_view text = symbol.dli_sname;
    for (const std::string_view prefix : {"__libc_", "_IO_", "__"}) {
      if (text.starts_with(prefix)) text.remove_prefix(prefix.size());
    }
    name = text;
  }
  return name;
}

std::optional<Variable> variable_at(Address address) { return symbol_at(address); }

}  // namespace simcheck::detail::threads::machine
