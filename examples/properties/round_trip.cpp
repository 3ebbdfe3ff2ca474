#include <simcheck/property.hpp>

#include "batch.hpp"

SIMCHECK_PROPERTY("round-trip", [](const Batch& batch) { return decode(encode(batch)) == batch; });

SIMCHECK_PROPERTY("compact", [](simcheck::Step& step) {
  namespace gen = simcheck::gen;
  const auto entries = gen::construct<Entry>(gen::between(0U, 99U), gen::text("abc", 0, 20));
  const int count = step.draw("count", gen::between(1, 50));
  const Batch batch{step.draw("entries", gen::vector_of(entries, count, count))};
  const std::size_t bytes = encode(batch).size();
  step.always("compact", bytes <= 22 * batch.entries.size(), "it takes {} bytes", bytes);
});
