#include <simcheck/core/kernel/explorable/catalogue.hpp>

namespace simcheck {

Footprint& Footprint::reads(Word part) {
  read.push_back(part);
  return *this;
}

Footprint& Footprint::writes(Word part) {
  written.push_back(part);
  return *this;
}

Footprint& Catalogue::add(Word verb, Word first, Word second, Word third, Word fourth) {
  entries_.push_back({Action(verb, first, second, third, fourth), {}});
  return entries_.back().footprint;
}

}  // namespace simcheck
