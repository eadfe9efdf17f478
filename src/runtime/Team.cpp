// Threads. A job shares its work out itself, so it is complete however many
// threads join in. The caller offers seats, starts on the job at once, and then
// waits only for those who took one. So nothing goes wrong if a thread cannot
// be started, has gone idle and ended, or was left behind by fork.

#include "runtime/FloatState.h"

extern "C" {
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
int pthread_create(facet::Word *, const void *, void *(*)(void *), void *);
int pthread_join(facet::Word, void **);
char *getenv(const char *);
int *__errno_location();
// These are null in a program without OpenMP.
[[gnu::weak]] int omp_in_parallel();
[[gnu::weak]] int omp_get_max_threads();
[[gnu::weak]] void GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
}

namespace facet {

constexpr int MostThreads = 256;

struct Job {
  void (*Code)(void *);
  void *Data;
  /// The caller's, with the flags that any thread has raised.
  FloatState State;
};

struct Pool {
  /// The process that is using the pool, or 0; and the one that has filled it.
  int User, Founder;
  /// The number of threads to use, once it is known.
  int Size;
  Job *Current;
  /// A negative number tells the workers to end.
  alignas(64) int Seats;
  int Sleepers;
  alignas(64) int Finished;
  struct Worker {
    Word Thread;
    enum States : char { Absent, Working, Ended };
    char State;
  } Workers[MostThreads];
};
/// One for each program or shared library.
inline Pool Shared FACET_SYMBOL("team.pool.1");

int size() FACET_SYMBOL("team.size");
void run(void (*Code)(void *), void *Data, int Size) FACET_SYMBOL("team.run");
void runBesideOpenMP(void (*Code)(void *), void *Data, int Size)
    FACET_SYMBOL("team.openmp");
void yield() FACET_SYMBOL("team.yield");

namespace {

constexpr Word FutexWait = 128, FutexWake = 129;

template <typename T> T read(const T &From) {
  return __atomic_load_n(&From, __ATOMIC_SEQ_CST);
}
template <typename T> T exchange(T &Old, T New) {
  return __atomic_exchange_n(&Old, New, __ATOMIC_SEQ_CST);
}
void add(int &To, int Amount) {
  __atomic_fetch_add(&To, Amount, __ATOMIC_SEQ_CST);
}
bool replace(int &In, int Old, int New) {
  return __atomic_compare_exchange_n(&In, &Old, New, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST);
}

void help(void *With) {
  Job &J = *static_cast<Job *>(With);
  FloatState Own = FloatState::current();
  FloatState{J.State.Modes, 0}.install();
  J.Code(J.Data);
  __atomic_fetch_or(&J.State.Flags, FloatState::current().Flags,
                    __ATOMIC_RELAXED);
  Own.install();
}

/// Returns false after a second without an offer, as an idle thread would keep
/// alive a process whose other threads have ended.
bool awaitOffer() {
  // About a millisecond, which spans the gap between two steps of a solver.
  constexpr int Looks = 2000, TimedOut = -110;
  for (int Look = 0; Look < Looks; ++Look) {
    if (read(Shared.Seats))
      return true;
    yield();
  }
#ifdef __i386__
  long Second[] = {1, 0};
#else
  long long Second[] = {1, 0};
#endif
  add(Shared.Sleepers, 1);
  long Outcome =
      system(Call::Futex, Word(&Shared.Seats), FutexWait, 0, Word(Second));
  add(Shared.Sleepers, -1);
  return Outcome != TimedOut;
}

void *work(void *Own) {
  while (awaitOffer()) {
    int Seats = read(Shared.Seats);
    if (Seats < 0)
      break;
    if (Seats && replace(Shared.Seats, Seats, Seats - 1)) {
      help(Shared.Current);
      add(Shared.Finished, 1);
    }
  }
  exchange<char>(static_cast<Pool::Worker *>(Own)->State, Pool::Worker::Ended);
  return nullptr;
}

void offer(int Seats) {
  exchange(Shared.Seats, Seats);
  if (read(Shared.Sleepers))
    system(Call::Futex, Word(&Shared.Seats), FutexWake,
           Seats < 0 ? MostThreads : Seats);
}

/// Fails if another thread has the pool. A parent's claim is void in its child.
bool claim() {
  int Own = int(system(Call::ProcessId)), User = read(Shared.User);
  if (User == Own || !replace(Shared.User, User, Own))
    return false;
  if (exchange(Shared.Founder, Own) != Own) {
    Shared.Seats = Shared.Sleepers = 0;
    for (Pool::Worker &W : Shared.Workers)
      W.State = Pool::Worker::Absent;
  }
  return true;
}

void start(Pool::Worker &W) {
  // The program's signals are not for this thread. Faults are, and so are the
  // two signals that the C library uses itself.
  constexpr unsigned long long Own = 1 << 3 | 1 << 4 | 1 << 6 | 1 << 7 |
                                     1 << 10 | 1 << 26 | 1 << 30 | 3ULL << 31;
  constexpr Word Block = 0, Set = 2;
  unsigned long long Blocked = ~Own, Before = 0;
  int Errno = *__errno_location();
  if (W.State == Pool::Worker::Ended)
    pthread_join(W.Thread, nullptr);
  system(Call::MaskSignals, Block, Word(&Blocked), Word(&Before), 8);
  W.State = Pool::Worker::Working;
  if (pthread_create(&W.Thread, nullptr, work, &W))
    W.State = Pool::Worker::Absent;
  system(Call::MaskSignals, Set, Word(&Before), 0, 8);
  *__errno_location() = Errno;
}

/// Runs at exit, and before a library's code is unloaded.
[[gnu::destructor]] void dismiss() {
  if (!read(Shared.Founder) || !claim())
    return;
  offer(-1);
  for (Pool::Worker &W : Shared.Workers)
    if (read(W.State) != Pool::Worker::Absent) {
      pthread_join(W.Thread, nullptr);
      W.State = Pool::Worker::Absent;
    }
  // The claim stays, so that any later nest runs alone.
}

int wantedThreads() {
  int Count = 0;
  const char *Text = getenv("OMP_NUM_THREADS");
  while (Text && (*Text == ' ' || *Text == '\t'))
    ++Text;
  for (; Text && *Text >= '0' && *Text <= '9' && Count < MostThreads; ++Text)
    Count = 10 * Count + (*Text - '0');
  if (Count)
    return Count;
  unsigned char Cores[128];
  long Bytes = system(Call::Affinity, 0, sizeof Cores, Word(Cores));
  for (long N = 0; N < Bytes; ++N)
    Count += __builtin_popcount(Cores[N]);
  return Count ? Count : 1;
}

} // namespace

/// The most threads that a job may have now.
int size() {
  if (omp_in_parallel && omp_in_parallel())
    return 1;
  int Count = omp_get_max_threads ? omp_get_max_threads() : read(Shared.Size);
  if (!Count)
    exchange(Shared.Size, Count = wantedThreads());
  return Count < MostThreads ? Count : MostThreads;
}

/// Calls Code on this thread, and at most Size - 1 times on others.
void run(void (*Code)(void *), void *Data, int Size) {
  if (!claim())
    return Code(Data);
  Job J{Code, Data, FloatState::current()};
  Shared.Current = &J;
  Shared.Finished = 0;
  offer(--Size);
  for (int N = 0; N < Size; ++N)
    if (read(Shared.Workers[N].State) != Pool::Worker::Working)
      start(Shared.Workers[N]);
  help(&J);
  int Taken = Size - exchange(Shared.Seats, 0);
  while (read(Shared.Finished) != Taken)
    yield();
  J.State.install();
  exchange(Shared.User, 0);
}

/// The same in a file that uses OpenMP, whose threads would compete with ours.
void runBesideOpenMP(void (*Code)(void *), void *Data, int Size) {
  if (!GOMP_parallel)
    return run(Code, Data, Size);
  Job J{Code, Data, FloatState::current()};
  GOMP_parallel(help, &J, Size, 0);
  J.State.install();
}

void yield() { system(Call::Yield); }

} // namespace facet
