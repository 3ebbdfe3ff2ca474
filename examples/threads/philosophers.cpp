// A whole program that knows nothing of simcheck. Its argument is the number of philosophers.

#include <pthread.h>

#include <cstdlib>
#include <vector>

namespace {

std::vector<pthread_mutex_t> forks;

void* dine(void* seat) {
  auto* const left = static_cast<pthread_mutex_t*>(seat);
  auto* const right = left == &forks.back() ? &forks.front() : left + 1;
  pthread_mutex_lock(left);
  pthread_mutex_lock(right);
  pthread_mutex_unlock(right);
  pthread_mutex_unlock(left);
  return nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  const long count = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 2;
  if (count < 2) return 2;
  forks.resize(count, PTHREAD_MUTEX_INITIALIZER);
  std::vector<pthread_t> diners(count);
  for (int i = 0; i < count; ++i) pthread_create(&diners[i], nullptr, dine, &forks[i]);
  for (const pthread_t diner : diners) pthread_join(diner, nullptr);
}
