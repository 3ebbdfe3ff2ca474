#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/core/kernel/fields/scanner.hpp>
#include <simcheck/properties/search/journal.hpp>

// A line for the set-up, then a line for each step. A step that changes is written again.
namespace simcheck::detail::search {

void Journal::begin(const run::Setup& setup) {
  spool_->resize(0);
  spool_->append(show(setup) + '\n');
}

void Journal::after_step(run::Run& run) {
  if (run.steps().empty()) {
    begin({run.setup().model, run.setup().bug, run.type().drop_script(run.setup().plan)});
  } else if (run.steps().back().preempts) {
    write_step(run);
  }
}

void Journal::write_step(const run::Run& run) { spool_->append(show(run.steps().back()) + '\n'); }

run::Record Journal::read(const Spool& spool) {
  std::string text = spool.tail();
  text.resize(text.rfind('\n') + 1);
  fields::Scanner scanner(text);
  run::Record record;
  if (scanner.next_line()) from_value(scanner.value(), record.setup);
  while (scanner.next_line()) {
    run::RecordedStep step;
    from_value(scanner.value(), step);
    record.steps.resize(step.id - 1);
    record.steps.push_back(std::move(step));
  }
  return record;
}

}  // namespace simcheck::detail::search
