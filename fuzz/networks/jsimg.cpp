#include <simcheck/fuzz/networks/exercise.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace simcheck::detail::fuzz;
  exercise(simcheck::queueing::detail::formats::read_jsimg, as_text(data, size));
  return 0;
}
