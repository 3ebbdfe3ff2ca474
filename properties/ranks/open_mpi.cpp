#ifdef SIMCHECK_MPI_LIBRARY
#define OMPI_SKIP_MPICXX
#include <dlfcn.h>
#include <mpi.h>
#endif

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <thread>
#include <vector>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/ranks/transport.hpp>

// The only file that sees MPI. Its errors are fatal by default, so no call's result is checked.
namespace simcheck::detail::ranks {

#ifdef OPEN_MPI

namespace {

/// Open MPI's functions and constants, looked up by name.
class MpiLibrary {
  static void* load() {
    // Its plug-ins need its symbols to be global. It is never unloaded.
    const std::string path = SIMCHECK_MPI_LIBRARY;
    const std::string name = path.substr(path.rfind('/') + 1);
    for (const std::string& candidate : {path, name}) {
      if (void* handle = dlopen(candidate.c_str(), RTLD_NOW | RTLD_GLOBAL)) return handle;
    }
    throw InputError("--mpi needs Open MPI (on Debian: apt install openmpi-bin): " +
                     std::string(dlerror()));
  }

  template <class Pointer>
  Pointer find(const char* name) const {
    void* symbol = dlsym(handle_, name);
    if (symbol == nullptr) throw InputError(SIMCHECK_MPI_LIBRARY " lacks " + std::string(name));
    return reinterpret_cast<Pointer>(symbol);
  }

  void* handle_ = load();

 public:
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument names a member.
#define SIMCHECK_MPI_FUNCTION(name) decltype(&MPI_##name) name = find<decltype(name)>("MPI_" #name)
  SIMCHECK_MPI_FUNCTION(Init_thread);
  SIMCHECK_MPI_FUNCTION(Finalize);
  SIMCHECK_MPI_FUNCTION(Comm_rank);
  SIMCHECK_MPI_FUNCTION(Comm_size);
  SIMCHECK_MPI_FUNCTION(Ialltoall);
  SIMCHECK_MPI_FUNCTION(Iallreduce);
  SIMCHECK_MPI_FUNCTION(Isend);
  SIMCHECK_MPI_FUNCTION(Irecv);
  SIMCHECK_MPI_FUNCTION(Testall);
#undef SIMCHECK_MPI_FUNCTION

  // What MPI_COMM_WORLD and the like stand for.
  MPI_Comm world = find<MPI_Comm>("ompi_mpi_comm_world");
  MPI_Datatype byte = find<MPI_Datatype>("ompi_mpi_byte");
  MPI_Datatype number = find<MPI_Datatype>("ompi_mpi_uint64_t");
  std::array<MPI_Op, 3> reductions = {find<MPI_Op>("ompi_mpi_op_sum"),
                                      find<MPI_Op>("ompi_mpi_op_min"),
                                      find<MPI_Op>("ompi_mpi_op_max")};
};

/// Puts back the crash handlers that MPI replaces, so that no forked process inherits MPI's.
class KeptCrashHandlers {
 public:
  KeptCrashHandlers() {
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], nullptr, &handlers_[i]);
  }
  KeptCrashHandlers(const KeptCrashHandlers&) = delete;
  KeptCrashHandlers& operator=(const KeptCrashHandlers&) = delete;
  ~KeptCrashHandlers() {
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &handlers_[i], nullptr);
  }

 private:
  static constexpr std::array signals = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};

  std::array<struct sigaction, signals.size()> handlers_{};
};

class OpenMpi final : public Transport {
 public:
  OpenMpi() {
    const KeptCrashHandlers kept;
    int provided = 0;
    mpi_.Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    mpi_.Comm_rank(mpi_.world, &rank_);
    mpi_.Comm_size(mpi_.world, &size_);
  }

  ~OpenMpi() override {
    if (std::uncaught_exceptions() > 0) return;
    std::fflush(nullptr);  // Once one rank has exited, `mpirun` may end the others.
    mpi_.Finalize();
  }

  [[nodiscard]] unsigned rank() const override { return static_cast<unsigned>(rank_); }
  [[nodiscard]] unsigned size() const override { return static_cast<unsigned>(size_); }

  std::uint64_t exchange(std::span<const std::string_view> outgoing,
                         std::span<std::string> incoming) override {
    const std::vector<std::uint64_t> lengths = exchange_lengths(outgoing);
    std::uint64_t messages = 0;
    for (int other = 0; other < size_; ++other) {
      if (other == rank_) continue;
      std::string& in = incoming[other];
      in.resize(lengths[other]);
      for (std::size_t done = 0; done < in.size(); done += longest_message) {
        mpi_.Irecv(in.data() + done, message_length(in.size() - done), mpi_.byte, other, 0,
                   mpi_.world, &requests_.emplace_back());
      }
      const std::string_view out = outgoing[other];
      for (std::size_t done = 0; done < out.size(); done += longest_message, ++messages) {
        mpi_.Isend(out.data() + done, message_length(out.size() - done), mpi_.byte, other, 0,
                   mpi_.world, &requests_.emplace_back());
      }
    }
    wait();
    return messages;
  }

  std::uint64_t reduce(Reduction reduction, std::uint64_t number) override {
    std::uint64_t result = 0;
    mpi_.Iallreduce(&number, &result, 1, mpi_.number,
                    mpi_.reductions[static_cast<std::size_t>(reduction)], mpi_.world,
                    &requests_.emplace_back());
    wait();
    return result;
  }

 private:
  static constexpr std::size_t longest_message = std::size_t{1} << 30;  // MPI counts in `int`.

  static int message_length(std::size_t left) {
    return static_cast<int>(std::min(left, longest_message));
  }

  std::vector<std::uint64_t> exchange_lengths(std::span<const std::string_view> outgoing) {
    std::vector<std::uint64_t> mine;
    mine.reserve(outgoing.size());
    for (const std::string_view bytes : outgoing) mine.push_back(bytes.size());
    std::vector<std::uint64_t> theirs(mine.size());
    mpi_.Ialltoall(mine.data(), 1, mpi_.number, theirs.data(), 1, mpi_.number, mpi_.world,
                   &requests_.emplace_back());
    wait();
    return theirs;
  }

  /// MPI's own waiting spins for as long as it takes, on a core that a worker could use.
  void wait() {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    for (;;) {
      int done = 0;
      mpi_.Testall(static_cast<int>(requests_.size()), requests_.data(), &done,
                   MPI_STATUSES_IGNORE);
      if (done != 0) break;
      if (std::chrono::steady_clock::now() - start < 2ms) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(200us);
      }
    }
    requests_.clear();
  }

  MpiLibrary mpi_;
  int rank_ = 0;
  int size_ = 1;
  std::vector<MPI_Request> requests_;
};

/// Without a launcher, MPI would start a daemon only to say that there is one rank.
bool was_launched() {
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

}  // namespace

std::unique_ptr<Transport> start_open_mpi() {
  return was_launched() ? std::make_unique<OpenMpi>() : nullptr;
}

#else

std::unique_ptr<Transport> start_open_mpi() {
  throw base::UsageError(
      "--mpi: this program was built without Open MPI; install it (on Debian: apt install "
      "libopenmpi-dev openmpi-bin), then configure with -DSIMCHECK_MPI=ON and build again");
}

#endif

}  // namespace simcheck::detail::ranks
