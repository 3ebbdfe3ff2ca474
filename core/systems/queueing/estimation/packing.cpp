#include <cstring>
#include <type_traits>

#include <simcheck/core/systems/queueing/estimation/experiment.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing::detail::estimation {
namespace {

/// One walk serves both ways. `copy(address, size)` writes or reads bytes.
template <class Copy, class T>
void transfer(const Copy& copy, T& object) {
  const auto each = [&copy](auto&... members) { (transfer(copy, members), ...); };
  if constexpr (std::is_trivially_copyable_v<T>) {
    copy(&object, sizeof object);
  } else if constexpr (std::same_as<T, Results>) {
    auto& [ending, replications, completions, events, time, rows, periods, history, warnings,
           deadlock, totals, shortfall, suggested] = object;
    each(ending, replications, completions, events, time, rows, periods, history, warnings,
         deadlock, totals, shortfall, suggested);
  } else if constexpr (std::same_as<T, Row>) {
    auto& [node, job_class, kind, metrics, counts, present, intervals] = object;
    each(node, job_class, kind, metrics, counts, present, intervals);
  } else if constexpr (std::same_as<T, History>) {
    auto& [times, curves, warm_up] = object;
    each(times, curves, warm_up);
  } else if constexpr (std::same_as<T, History::Curve>) {
    auto& [node, queue_length] = object;
    each(node, queue_length);
  } else {
    std::size_t size = object.size();
    each(size);
    object.resize(size);
    for (auto& item : object) each(item);
  }
}

}  // namespace

std::string pack(Results results) {
  std::string bytes;
  transfer([&bytes](const void* from,
                    std::size_t size) { bytes.append(static_cast<const char*>(from), size); },
           results);
  return bytes;
}

Results unpack(std::string_view& bytes) {
  Results results;
  const auto read = [&bytes](void* to, std::size_t size) {
    if (size > bytes.size()) refuse("the results of a replication were cut short");
    std::memcpy(to, bytes.data(), size);
    bytes.remove_prefix(size);
  };
  transfer(read, results);
  return results;
}

}  // namespace simcheck::queueing::detail::estimation
