// An ordinary program for the tests to trace. Its first argument names what it does, and it exits
// with 0 if all that it expects of Linux holds.

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#define EXPECT(...) ((__VA_ARGS__) ? void() : fail(#__VA_ARGS__, __LINE__))

namespace {

char** arguments;
volatile sig_atomic_t caught;

void fail(const char* condition, int line) {
  std::printf("line %d: %s does not hold; errno is %s\n", line, condition, std::strerror(errno));
  std::exit(1);
}

long long milliseconds(clockid_t clock = CLOCK_MONOTONIC) {
  timespec now;
  clock_gettime(clock, &now);
  return (now.tv_sec * 1000LL) + (now.tv_nsec / 1'000'000);
}

int number_at(int index) { return static_cast<int>(std::strtol(arguments[index], nullptr, 10)); }

int status_of(pid_t child) {
  int status = -1;
  EXPECT(waitpid(child, &status, 0) == child);
  return status;
}

void catch_signal(int signal, int flags) {
  struct sigaction action = {};
  action.sa_handler = [](int number) { caught = number; };
  action.sa_flags = flags;
  EXPECT(sigaction(signal, &action, nullptr) == 0);
}

sockaddr_in address_of(const char* host, int port) {
  return {AF_INET, htons(static_cast<unsigned short>(port)), {inet_addr(host)}};
}

int connect_to(int socket, const sockaddr_in& address) {
  return connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

// These hold on the real kernel too.

void threads() {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
  static long turn;
  pthread_t workers[4];
  for (long number = 0; number < 4; ++number) {
    const auto work = [](void* own) {
      pthread_mutex_lock(&mutex);
      while (turn != 3 - *static_cast<long*>(own)) pthread_cond_wait(&changed, &mutex);
      ++turn;
      pthread_cond_broadcast(&changed);
      pthread_mutex_unlock(&mutex);
      return own;
    };
    static long numbers[4];
    numbers[number] = number;
    EXPECT(pthread_create(&workers[number], nullptr, work, &numbers[number]) == 0);
  }
  for (const pthread_t worker : workers) EXPECT(pthread_join(worker, nullptr) == 0);
  EXPECT(turn == 4);
  const long long start = milliseconds(CLOCK_REALTIME);
  const timespec deadline = {(start + 5) / 1000, (start + 5) % 1000 * 1'000'000};
  pthread_mutex_lock(&mutex);
  EXPECT(pthread_cond_timedwait(&changed, &mutex, &deadline) == ETIMEDOUT);
  EXPECT(milliseconds(CLOCK_REALTIME) >= start + 5);
}

void processes() {
  static char bytes[200'000];  // More than a pipe holds.
  int ends[2];
  EXPECT(pipe(ends) == 0);
  const pid_t parent = getpid();
  pid_t child = fork();
  if (child == 0)
    _exit(write(ends[1], bytes, sizeof bytes) == sizeof bytes && getppid() == parent ? 7 : 1);
  close(ends[1]);
  size_t total = 0;
  for (ssize_t count; (count = read(ends[0], bytes, sizeof bytes)) > 0;) total += count;
  EXPECT(total == sizeof bytes && status_of(child) == W_EXITCODE(7, 0));
  EXPECT(wait(nullptr) == -1 && errno == ECHILD);

  static const char* const again[] = {"probe", "exit", "5", nullptr};
  const auto* const as_arguments = const_cast<char* const*>(again);
  EXPECT(posix_spawn(&child, "/proc/self/exe", nullptr, nullptr, as_arguments, environ) == 0);
  EXPECT(status_of(child) == W_EXITCODE(5, 0));
  EXPECT(posix_spawn(&child, "/no/such/program", nullptr, nullptr, as_arguments, environ) ==
         ENOENT);
  // NOLINTNEXTLINE(bugprone-command-processor): running a shell is what is tested.
  const int status = std::system("echo a | grep -q b");
  EXPECT(status == W_EXITCODE(1, 0));

  child = fork();
  if (child == 0) {
    pthread_t other;
    pthread_create(
        &other, nullptr,
        [](void*) -> void* {
          execv("/proc/self/exe", const_cast<char* const*>(again));
          return nullptr;
        },
        nullptr);
    pause();
  }
  EXPECT(status_of(child) == W_EXITCODE(5, 0));
}

void signals() {
  catch_signal(SIGUSR1, 0);
  EXPECT(raise(SIGUSR1) == 0 && caught == SIGUSR1);

  catch_signal(SIGALRM, 0);
  ualarm(2000, 0);
  timespec rest = {100, 0};
  EXPECT(nanosleep(&rest, &rest) == -1 && errno == EINTR && rest.tv_sec >= 90 && caught == SIGALRM);

  sigset_t set, none;
  sigemptyset(&none);
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  sigprocmask(SIG_BLOCK, &set, nullptr);
  caught = 0;
  EXPECT(kill(getpid(), SIGUSR1) == 0 && caught == 0);
  EXPECT(ppoll(nullptr, 0, nullptr, &none) == -1 && errno == EINTR && caught == SIGUSR1);
  signalfd_siginfo told;
  raise(SIGUSR1);  // It is blocked again.
  EXPECT(read(signalfd(-1, &set, 0), &told, sizeof told) > 0 && pid_t(told.ssi_pid) == getpid());

  int ends[2];
  EXPECT(pipe(ends) == 0);
  catch_signal(SIGUSR2, SA_RESTART);
  pid_t child = fork();
  if (child == 0) {
    kill(getppid(), SIGUSR2);
    usleep(2000);
    EXPECT(write(ends[1], "x", 1) == 1);
    pause();
  }
  char byte;
  EXPECT(read(ends[0], &byte, 1) == 1 && caught == SIGUSR2);
  EXPECT(kill(child, SIGTERM) == 0 && status_of(child) == SIGTERM);

  close(ends[0]);
  child = fork();
  if (child == 0) _exit(static_cast<int>(write(ends[1], "x", 1)));
  EXPECT(status_of(child) == SIGPIPE);
  child = fork();
  if (child == 0) {
    std::signal(SIGSEGV, [](int) { _exit(9); });
    *static_cast<volatile char*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) =
        1;
  }
  EXPECT(status_of(child) == W_EXITCODE(9, 0));
}

void sends_file() {
  int ends[2];
  EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  const int file = open("/bin/sh", O_RDONLY);
  off_t offset = 1;
  EXPECT(sendfile(ends[0], file, &offset, 3) == 3 && offset == 4);
  EXPECT(sendfile(ends[0], file, nullptr, 2) == 2 && lseek(file, 0, SEEK_CUR) == 2);
  char bytes[8] = {};
  EXPECT(read(ends[1], bytes, sizeof bytes) == 5 && std::strcmp(bytes, "ELF\177E") == 0);
}

void timers() {
  const long long start = milliseconds();
  const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  const itimerspec setting = {{0, 2'000'000}, {0, 3'000'000}};
  EXPECT(timerfd_settime(timer, 0, &setting, nullptr) == 0);
  pollfd entry = {timer, POLLIN, 0};
  EXPECT(poll(&entry, 1, -1) == 1 && milliseconds() >= start + 3);
  while (milliseconds() < start + 9) continue;
  unsigned long expirations = 0;
  EXPECT(read(timer, &expirations, sizeof expirations) > 0 && expirations >= 3);
}

// These are for the simulation alone.

void exits() { std::exit(number_at(2)); }
void crashes() {
  *static_cast<volatile char*>(mmap(nullptr, 1, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) = 1;
}
void sleeps() { sleep(number_at(2)); }
void needs_more() { syscall(SYS_msgget, 0, 0); }
void copes() { EXPECT(syscall(SYS_io_uring_setup, 0, 0) == -1 && errno == ENOSYS); }
void spins() {
  while (caught == 0) continue;
}

void tells_chance() {
  unsigned long drawn[2];
  EXPECT(getrandom(&drawn[0], 8, 0) == 8 &&
         read(open("/dev/urandom", O_RDONLY), &drawn[1], 8) == 8);
  char host[16];
  gethostname(host, sizeof host);
  std::printf("%s %d %ld %lx %lx %p %llu\n", host, getpid(), std::time(nullptr), drawn[0], drawn[1],
              static_cast<void*>(drawn), __builtin_ia32_rdtsc());
}

/// The arguments are a real folder that holds the file `kept`, and the port of a real listener on
/// loopback. The folder also holds a real Unix listener named `socket`.
void stays_inside() {
  const int client = socket(AF_INET, SOCK_STREAM, 0);
  EXPECT(connect_to(client, address_of("127.0.0.1", number_at(3))) == -1 && errno == ECONNREFUSED);
  EXPECT(chdir(arguments[2]) == 0);
  const sockaddr_un local = {AF_UNIX, "socket"};
  EXPECT(connect(socket(AF_UNIX, SOCK_STREAM, 0), reinterpret_cast<const sockaddr*>(&local),
                 sizeof local) == -1);

  const int file = open("kept", O_RDONLY);
  char text[8] = {};
  EXPECT(read(file, text, sizeof text) == 4 && std::strcmp(text, "real") == 0);
  EXPECT(write(file, "x", 1) == -1 && ftruncate(file, 0) == -1 && fchmod(file, 0) == -1);
  EXPECT(mmap(nullptr, 4, PROT_WRITE, MAP_SHARED, file, 0) == MAP_FAILED);
  void* const mapped = mmap(nullptr, 4, PROT_READ, MAP_SHARED, file, 0);
  EXPECT(mapped != MAP_FAILED && mprotect(mapped, 4, PROT_WRITE) == -1);
  const int folder = open(".", O_RDONLY);
  const int results[] = {open("kept", O_WRONLY),
                         open("kept", O_RDONLY | O_TRUNC),
                         creat("new", 0644),
                         openat(folder, "new", O_CREAT, 0644),
                         truncate("kept", 0),
                         unlink("kept"),
                         unlinkat(folder, "kept", 0),
                         rename("kept", "new"),
                         link("kept", "new"),
                         rename("kept", "/node/new"),
                         symlink("kept", "new"),
                         mkdir("new", 0755),
                         chmod("kept", 0),
                         mkfifo("new", 0644),
                         utimensat(folder, "kept", nullptr, 0)};
  for (const int result : results) EXPECT(result == -1);
  EXPECT(errno == EROFS);
}

int listen_on(int port, int type = SOCK_STREAM) {
  const int listener = socket(AF_INET, type, 0);
  const sockaddr_in address = address_of("0.0.0.0", port);
  EXPECT(bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  listen(listener, 8);
  return listener;
}

/// Prints its clocks each second, appends to a file, and tells what it finds there at its start.
void ticks() {
  catch_signal(SIGTERM, 0);
  listen_on(7000);
  const int file = open("ticks", O_RDWR | O_CREAT | O_APPEND, 0644);
  EXPECT(fsync(file) == 0);
  std::printf("found %ld\n", lseek(file, 0, SEEK_END));
  const long long start = milliseconds();
  const long long wall_start = milliseconds(CLOCK_REALTIME);
  while (sleep(1) == 0 && caught == 0) {
    const bool written = write(file, "x", 1) == 1;
    std::printf("tick %lld %lld %s\n", milliseconds() - start,
                milliseconds(CLOCK_REALTIME) - wall_start, written ? "ok" : strerrorname_np(errno));
  }
  std::puts("stopping");
}

/// Sends a datagram to the given address each second, and prints the senders of those that come.
void gossips() {
  const int own = listen_on(7000, SOCK_DGRAM);
  const sockaddr_in peer = address_of(arguments[2], 7000);
  for (int round = 0;; ++round) {
    usleep(500'000);
    sendto(own, &round, sizeof round, 0, reinterpret_cast<const sockaddr*>(&peer), sizeof peer);
    usleep(500'000);
    for (int heard; recv(own, &heard, sizeof heard, MSG_DONTWAIT) > 0;) {
      std::printf("heard %d\n", heard);
    }
  }
}

void echoes() {
  for (const int listener = listen_on(7000);;) {
    const int connection = accept(listener, nullptr, nullptr);
    char bytes[4096];
    for (ssize_t count; (count = read(connection, bytes, sizeof bytes)) > 0;) {
      send(connection, bytes, count, MSG_NOSIGNAL);
    }
    close(connection);
  }
}

/// Runs a command where ptrace is refused, as it is in some containers.
void forbids_tracing() {
  sock_filter code[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 0, 1),
                        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog filter = {4, code};
  EXPECT(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
  EXPECT(execv(arguments[2], arguments + 2) == 0);
}

constexpr struct {
  const char* name;
  void (*run)();
} parts[] = {{"threads", threads},
             {"processes", processes},
             {"signals", signals},
             {"timers", timers},
             {"sendfile", sends_file},
             {"exit", exits},
             {"crash", crashes},
             {"sleep", sleeps},
             {"needs-more", needs_more},
             {"copes", copes},
             {"spin", spins},
             {"chance", tells_chance},
             {"inside", stays_inside},
             {"ticks", ticks},
             {"gossip", gossips},
             {"echo", echoes},
             {"forbid-tracing", forbids_tracing}};

}  // namespace

int main(int count, char** given) {
  arguments = given;
  for (const auto& part : parts) {
    if (count < 2 || std::strcmp(given[1], part.name) != 0) continue;
    part.run();
    return 0;
  }
  return 2;
}
