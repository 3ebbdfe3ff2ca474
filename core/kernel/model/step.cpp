#include <stdexcept>

#include <simcheck/core/kernel/model/step.hpp>

namespace simcheck {

Step& Step::current() {
  if (detail::model::CurrentStep::active == nullptr) {
    throw std::logic_error(
        "simcheck: no step is in progress; chance and properties exist only within a run");
  }
  return *detail::model::CurrentStep::active;
}

void Step::refuse_range(Word label, std::int64_t low, std::int64_t high) {
  throw std::invalid_argument(
      fmt::format("the choice {} has an empty range, from {} to {}", label.text(), low, high));
}

void Step::refuse_choice() {
  throw std::logic_error("a choice was made outside `apply` and `start`");
}

void Step::trace_output(Word label, const Value& value) {
  trace()->add(
      {detail::model::TraceEvent::Kind::output, label.text() + ' ' + detail::text::to_text(value)});
}

}  // namespace simcheck
