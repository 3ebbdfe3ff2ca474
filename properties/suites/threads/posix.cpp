// Correct uses of pthreads and of C11 threads, with the results that POSIX and C give them.

#include <pthread.h>
#include <semaphore.h>
#include <threads.h>
#include <unistd.h>

#include <cassert>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include <simcheck/properties/threads/registration.hpp>

namespace {

using simcheck::detail::threads::register_threads;

pthread_t start(void* (*function)(void*), void* argument = nullptr) {
  pthread_t thread = {};
  assert(pthread_create(&thread, nullptr, function, argument) == 0);
  return thread;
}

void* join(pthread_t thread) {
  void* result = nullptr;
  assert(pthread_join(thread, &result) == 0);
  return result;
}

const auto exits = register_threads("pthread-exit", [] {
  static int cleaned = 0;
  static pthread_key_t key;
  pthread_key_create(&key, [](void* value) { cleaned += *static_cast<int*>(value); });
  const pthread_t thread = start([](void*) -> void* {
    static int ten = 10;
    struct Local {
      ~Local() { ++cleaned; }
    } local;
    pthread_setspecific(key, &ten);
    pthread_exit(&cleaned);
  });
  assert(pthread_getspecific(key) == nullptr);
  assert(join(thread) == &cleaned && cleaned == 11);
});

const auto cancels = register_threads("pthread-cancel", [] {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  const pthread_t thread = start([](void*) -> void* {
    pthread_mutex_lock(&mutex);
    pthread_cleanup_push([](void*) { pthread_mutex_unlock(&mutex); }, nullptr);
    while (true) pthread_cond_wait(&never, &mutex);
    pthread_cleanup_pop(0);
  });
  pthread_cancel(thread);
  assert(join(thread) == PTHREAD_CANCELED && pthread_mutex_trylock(&mutex) == 0);
});

const auto errors = register_threads("pthread-errors", [] {
  pthread_mutex_t checking = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  assert(pthread_mutex_unlock(&checking) == EPERM && pthread_mutex_lock(&checking) == 0);
  assert(pthread_mutex_lock(&checking) == EDEADLK && pthread_mutex_trylock(&checking) == EBUSY);
  assert(pthread_mutex_destroy(&checking) == EBUSY);
  assert(pthread_join(pthread_self(), nullptr) == EDEADLK);
  sem_t empty;
  sem_init(&empty, 0, 0);
  assert(sem_trywait(&empty) == -1 && errno == EAGAIN);
});

const auto meets = register_threads("semaphore-and-barrier", [] {
  static sem_t filled;
  static pthread_barrier_t barrier;
  static int value = 0;
  sem_init(&filled, 0, 0);
  pthread_barrier_init(&barrier, nullptr, 2);
  const pthread_t thread = start([](void*) -> void* {
    value = 1;
    sem_post(&filled);
    const bool serial = pthread_barrier_wait(&barrier) != 0;
    assert(value == 2);
    return serial ? &value : nullptr;
  });
  sem_wait(&filled);
  ++value;
  const bool serial = pthread_barrier_wait(&barrier) != 0;
  assert(serial != (join(thread) != nullptr));
});

const auto leaves = register_threads("exit-while-threads-run", [] {
  pthread_detach(start([](void*) -> void* {
    while (true) sleep(1);
  }));
  // Were these not closed after each run, they would soon be too many.
  for (int i = 0; i < 10; ++i) assert(std::fopen("/dev/null", "w") != nullptr);
  std::exit(0);
});

const auto c11 = register_threads("c11", [] {
  static mtx_t mutex;
  static cnd_t changed;
  static once_flag flag = ONCE_FLAG_INIT;
  static int value = 0;
  mtx_init(&mutex, mtx_plain);
  cnd_init(&changed);
  thrd_t thread = {};
  const auto work = [](void*) {
    call_once(&flag, [] { value = 1; });
    mtx_lock(&mutex);
    ++value;
    cnd_signal(&changed);
    mtx_unlock(&mutex);
    return -7;
  };
  assert(thrd_create(&thread, work, nullptr) == thrd_success);
  call_once(&flag, [] { value = 1; });
  mtx_lock(&mutex);
  // NOLINTNEXTLINE(bugprone-infinite-loop): the other thread changes it.
  while (value != 2) cnd_wait(&changed, &mutex);
  mtx_unlock(&mutex);
  int result = 0;
  assert(thrd_join(thread, &result) == thrd_success && result == -7);
});

}  // namespace
