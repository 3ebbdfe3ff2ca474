#include <limits>

#include <simcheck/shrink/edits.hpp>

namespace simcheck::detail::shrink {

run::Record without(const run::Record& record, const std::function<bool(std::size_t)>& doomed) {
  run::Record rest{.setup = record.setup, .failure = record.failure};
  rest.steps.reserve(record.steps.size());
  for (std::size_t i = 0; i < record.steps.size(); ++i) {
    if (i == record.loop) rest.loop = rest.steps.size();
    if (!doomed(i)) rest.steps.push_back(record.steps[i]);
  }
  return rest;
}

void prefer_newest(run::RecordedStep& step) {
  step.cause.reset();
  step.rank = std::numeric_limits<std::uint32_t>::max();
}

void swap_arguments(run::Record& record, Word one, Word other) {
  for (run::RecordedStep& step : record.steps) {
    for (Word& argument : step.action.arguments) {
      if (argument == one || argument == other) argument = argument == one ? other : one;
    }
  }
}

void approach(base::Int128 from, base::Int128 target,
              const std::function<bool(base::Int128)>& accepts) {
  constexpr base::Int128 nearest_few = 4;
  const base::Int128 sign = from < target ? -1 : 1;
  base::Int128 good = (from - target) * sign;  // Distances from the target.
  base::Int128 bad = -1;
  while (bad + 1 < good && bad + 1 < nearest_few) {
    if (accepts(target + (sign * ++bad))) return;
  }
  while (bad + 1 < good) {
    const base::Int128 middle = bad + ((good - bad) / 2);
    (accepts(target + (sign * middle)) ? good : bad) = middle;
  }
}

}  // namespace simcheck::detail::shrink
