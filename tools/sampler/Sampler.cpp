// The library that `facet profile` preloads. Each thread has a timer on its own
// CPU time, whose signal counts the address at which it finds the thread. Time
// in libc and libm goes to the caller, so a nest is charged for its `pow`.
//
// Each process has a file in $FACET_PROFILE_FOLDER. It starts with the table of
// counts, which is mapped, and so survives a crash. Lines of text follow: those
// of /proc/self/maps, and the counts of --facet-trace. facet_command/samples.py
// reads it.

#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

namespace {

/// Ignored by default, so it does no harm if the program resets its handlers.
constexpr int Signal = SIGURG;
constexpr long NanosecondsPerTick = 1'000'000;

struct Entry {
  std::atomic<uint64_t> Key, Ticks;
};

/// Counts by key, without locks.
template <unsigned Bits> struct Table {
  Entry Entries[1 << Bits];

  /// Returns the earlier count. When the table is too full, key 0 gets it.
  uint64_t add(uint64_t Key, uint64_t Ticks) {
    constexpr uint64_t GoldenRatio = 0x9e3779b97f4a7c15, Tries = 64;
    uint64_t Start = Key * GoldenRatio >> (64 - Bits);
    for (uint64_t N = Start; N < Start + Tries; ++N) {
      Entry &E = Entries[1 + N % ((1 << Bits) - 1)];
      uint64_t Found = 0;
      if (E.Key.compare_exchange_strong(Found, Key) || Found == Key)
        return E.Ticks.fetch_add(Ticks);
    }
    return Entries[0].Ticks.fetch_add(Ticks);
  }
};

struct Profile {
  char Magic[16];
  Table<16> Addresses;
};

Profile *Mapped;
char Path[PATH_MAX];
/// The stretches of 64 KiB in which a thread has been found.
Table<12> Stretches;
pthread_key_t TimerOfThread;

struct Range {
  uintptr_t Start, Size;
} SystemCode[8];
unsigned SystemRanges;

int noteSystemCode(dl_phdr_info *Object, size_t, void *) {
  if (!strstr(Object->dlpi_name, "/libc.so") &&
      !strstr(Object->dlpi_name, "/libm.so"))
    return 0;
  for (int N = 0; N < Object->dlpi_phnum; ++N)
    if (const auto &Segment = Object->dlpi_phdr[N];
        Segment.p_type == PT_LOAD && Segment.p_flags & PF_X &&
        SystemRanges < sizeof SystemCode / sizeof(Range))
      SystemCode[SystemRanges++] = {Object->dlpi_addr + Segment.p_vaddr,
                                    Segment.p_memsz};
  return 0;
}

bool isSystemCode(uintptr_t Address) {
  for (const Range &Code : SystemCode)
    if (Address - Code.Start < Code.Size)
      return true;
  return false;
}

/// Steps only through libc and libm. Other code, such as a BLAS's assembly, may
/// have unwind tables that lead astray.
uintptr_t callerOfSystemCode(uintptr_t Address) {
  struct Walk {
    uintptr_t Address;
    bool IsPastHandler = false;
  } State{Address};
  _Unwind_Backtrace(
      [](_Unwind_Context *Frame, void *Data) {
        Walk &State = *static_cast<Walk *>(Data);
        uintptr_t At = _Unwind_GetIP(Frame);
        State.IsPastHandler |= At == State.Address;
        if (!State.IsPastHandler || isSystemCode(At))
          return _URC_NO_REASON;
        if (At)
          State.Address = At - 1; // Within the call.
        return _URC_END_OF_STACK;
      },
      &State);
  return State.Address;
}

/// The file is opened anew each time, as programs close what they don't know.
int openForText() { return open(Path, O_WRONLY | O_APPEND | O_CLOEXEC); }

/// Whole lines only, as other threads may be writing too.
void appendMaps() {
  int From = open("/proc/self/maps", O_RDONLY | O_CLOEXEC), To = openForText();
  char Text[2048];
  size_t Held = 0;
  for (ssize_t Got; (Got = read(From, Text + Held, sizeof Text - Held)) > 0;) {
    Held += Got;
    auto *Last = static_cast<char *>(memrchr(Text, '\n', Held));
    size_t Whole = Last ? Last + 1 - Text : 0;
    if (write(To, Text, Whole) < 0)
      break;
    memmove(Text, Text + Whole, Held -= Whole);
  }
  close(From);
  close(To);
}

void onTick(int, siginfo_t *Info, void *Context) {
  if (Info->si_code != SI_TIMER || !Mapped)
    return;
  int Errno = errno;
  const mcontext_t &Registers = static_cast<ucontext_t *>(Context)->uc_mcontext;
#ifdef __aarch64__
  uintptr_t Address = Registers.pc;
#elif defined(__x86_64__)
  uintptr_t Address = Registers.gregs[REG_RIP];
#else
  uintptr_t Address = Registers.gregs[REG_EIP];
#endif
  if (isSystemCode(Address))
    Address = callerOfSystemCode(Address);
  // The kernel looks at these timers less often than they expire.
  Mapped->Addresses.add(Address, 1 + Info->si_overrun);
  if (!Stretches.add(Address >> 16, 1))
    appendMaps();
  errno = Errno;
}

void startTimer() {
  sigevent Event{};
  Event.sigev_notify = SIGEV_THREAD_ID;
  Event.sigev_signo = Signal;
  Event._sigev_un._tid = syscall(SYS_gettid);
  thread_local timer_t Timer;
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &Event, &Timer))
    return;
  pthread_setspecific(TimerOfThread, static_cast<void *>(&Timer));
  itimerspec Period{{0, NanosecondsPerTick}, {0, NanosecondsPerTick}};
  timer_settime(Timer, 0, &Period, nullptr);
  sigset_t Ours;
  sigemptyset(&Ours);
  sigaddset(&Ours, Signal);
  pthread_sigmask(SIG_UNBLOCK, &Ours, nullptr);
}

/// Also runs in the child of a fork, which has no timers.
void startProcess() {
  if (Mapped)
    munmap(Mapped, sizeof(Profile));
  Mapped = nullptr;
  memset(static_cast<void *>(&Stretches), 0, sizeof Stretches);
  // Nodes may share the folder, and an exec keeps the process's number.
  static const char *Folder = strdup(getenv("FACET_PROFILE_FOLDER"));
  snprintf(Path, sizeof Path, "%s/%s-%d-XXXXXX.samples", Folder,
           program_invocation_short_name, getpid());
  int File = mkostemps(Path, strlen(".samples"), O_CLOEXEC);
  // With its room taken now, a full disk cannot fault the program later.
  if (File >= 0 && !(errno = posix_fallocate(File, 0, sizeof(Profile))))
    if (void *Memory = mmap(nullptr, sizeof(Profile), PROT_READ | PROT_WRITE,
                            MAP_SHARED, File, 0);
        Memory != MAP_FAILED)
      Mapped = static_cast<Profile *>(Memory);
  if (Mapped) {
    strcpy(Mapped->Magic, "facet-samples 1");
    startTimer();
  } else {
    dprintf(STDERR_FILENO, "facet profile: cannot write %s: %m\n", Path);
    unlink(Path);
  }
  close(File);
}

[[gnu::constructor]] void start() {
  if (!getenv("FACET_PROFILE_FOLDER"))
    return;
  int Errno = errno;
  dl_iterate_phdr(noteSystemCode, nullptr);
  callerOfSystemCode(0); // The unwinder sets itself up outside the handler.
  pthread_key_create(&TimerOfThread, [](void *Timer) {
    timer_delete(*static_cast<timer_t *>(Timer));
  });
  struct sigaction Action{};
  Action.sa_sigaction = onTick;
  Action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(Signal, &Action, nullptr);
  startProcess();
  pthread_atfork(nullptr, nullptr, startProcess);
  errno = Errno;
}

struct Thread {
  void *(*Code)(void *);
  void *Data;
};

void *runThread(void *Given) {
  Thread Own = *static_cast<Thread *>(Given);
  free(Given);
  startTimer();
  return Own.Code(Own.Data);
}

} // namespace

extern "C" [[gnu::visibility("default")]] int
pthread_create(pthread_t *Handle, const pthread_attr_t *Attributes,
               void *(*Code)(void *), void *Data) {
  static auto *Create = reinterpret_cast<decltype(pthread_create) *>(
      dlsym(RTLD_NEXT, "pthread_create"));
  auto *Own = Mapped ? static_cast<Thread *>(malloc(sizeof(Thread))) : nullptr;
  if (!Own)
    return Create(Handle, Attributes, Code, Data);
  *Own = {Code, Data};
  int Failure = Create(Handle, Attributes, runThread, Own);
  if (Failure)
    free(Own);
  return Failure;
}

/// Code built with --facet-trace reports here, if it can, and does not print.
/// \p Nest is JSON, and \p What is "fast", "original" or a cause.
extern "C" [[gnu::visibility("default")]] void
facetProfileCount(const char *Nest, const char *What, unsigned long long Runs) {
  if (!Mapped)
    return;
  int File = openForText();
  dprintf(File, "runs\t%s\t%llu\t%s\n", Nest, Runs, What);
  close(File);
}
