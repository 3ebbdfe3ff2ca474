// Arguments: THREADS ROUNDS REPEATS. Each thread takes one mutex and adds to a counter, ROUNDS
// times.

#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const auto number = [argv](int index) {
    return static_cast<int>(std::strtol(argv[index], nullptr, 10));
  };
  const int count = number(1);
  const int rounds = number(2);
  for (int repeats = number(3); repeats > 0; --repeats) {
    std::mutex mutex;
    int total = 0;
    std::vector<std::thread> threads;
    threads.reserve(count);
    for (int i = 0; i < count; ++i) {
      threads.emplace_back([&mutex, &total, rounds] {
        for (int round = 0; round < rounds; ++round) {
          const std::lock_guard<std::mutex> lock(mutex);
          ++total;
        }
      });
    }
    for (std::thread& thread : threads) thread.join();
    if (total != count * rounds) return 1;
  }
}
