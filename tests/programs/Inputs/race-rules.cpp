// The rules of a race, with a clock that the test sets. F is a call of the fast
// version, and a full stop one of the original.

#include <cstdio>

static unsigned long long Now;
#define __builtin_ia32_rdtsc() Now
#include "runtime/Race.cpp"

using namespace facet::race;

static Class Table[Classes];
static facet::Word Extent = 1 << 10;

/// A Fast of 0 is a guard that fails. Each race has a size of its own.
static void race(const char *Name, bool IsFavoured, int Fast, int Original, int Unbeatable = -99, int Calls = 36) {
  Extent *= 2;
  printf("%s: ", Name);
  for (int Call = 0; Call < Calls; ++Call) {
    Ticket T{};
    bool IsTried = enter(Table, &T, &Extent, 1, IsFavoured, Unbeatable * Doubling) == Choice::Fast;
    T.HasPassed = IsTried && Fast;
    Now += T.HasPassed ? Fast : Original;
    if (T.Of)
      finish(&T);
    putchar(IsTried ? 'F' : '.');
  }
  putchar('\n');
}

/// The fast version takes Early in the first twelve calls, and Late from then on; the original always takes 8000.
static void heats(const char *Name, int Early, int Late) {
  Extent *= 2;
  printf("%s:", Name);
  int Streak = 0;
  bool WasTried = true;
  for (int Call = 0; Call <= 6000; ++Call) {
    Ticket T{};
    bool IsTried = enter(Table, &T, &Extent, 1, true, -99 * Doubling) == Choice::Fast;
    int Fast = Call < 12 ? Early : Late;
    T.HasPassed = IsTried && Fast;
    Now += T.HasPassed ? Fast : 8000;
    if (T.Of)
      finish(&T);
    if (IsTried != WasTried || Call == 6000) {
      if (Streak > 6)
        printf(" %d%c", Streak, WasTried ? 'F' : '.');
      Streak = 0;
    }
    ++Streak;
    WasTried = IsTried;
  }
  putchar('\n');
}

/// The first version's guard fails, and the second version, whose calls are S, takes half the original's time.
static void twoVersions() {
  static Class Second[Classes];
  Extent *= 2;
  printf("two versions: ");
  for (int Call = 0; Call < 12; ++Call) {
    Ticket T{};
    enter(Table, &T, &Extent, 1, true, -99 * Doubling);
    T.HasPassed = enter(Second, &T, &Extent, 1, true, -99 * Doubling) == Choice::Fast;
    Now += T.HasPassed ? 5000000 : 10000000;
    if (T.Of)
      finish(&T);
    putchar(T.HasPassed ? 'S' : '.');
  }
  putchar('\n');
}

int main() {
  // CHECK: two versions: SSS.SSSSSSSS
  twoVersions();
  // CHECK: unbeatable: FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
  race("unbeatable", true, 1000, 90000, 0);
  // CHECK: short win: FFF...FFF...FFFFFFFFFFFFFFFFFFFFFFFF
  race("short win", true, 5000, 6000);
  // CHECK: short loss: FFF...FFF...........................
  race("short loss", true, 6000, 5000);
  // CHECK: tie: FFF...FFF...........................
  race("tie", true, 5000, 5000);
  // CHECK: long win: FFF.FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
  race("long win", true, 5000000, 9000000);
  // CHECK: short upset: ...FFF...FFFFFFFFFFFFFFFFFFFFFFFFFFF
  race("short upset", false, 5000, 6000);
  // CHECK: long outsider: ............F.......................
  race("long outsider", false, 9000000, 5000000);
  // CHECK: guard fails: FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF....
  race("guard fails", true, 0, 5000);
  // CHECK: nearly unbeatable: FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF.FFFFFFFFFFF
  race("nearly unbeatable", true, 5000000, 50000000, 2, 60);
  // CHECK: narrow win: FFF...FFF...FFFFFFFFFFFFFFFFFFFFFFFF
  race("narrow win", true, 5000, 5300);
  // CHECK: tiny narrow win: FFF...FFF...........................
  race("tiny narrow win", true, 1000, 1060);
  // CHECK: clear: 5988F
  heats("clear", 3000, 3000);
  // CHECK: close: 67F 259F 1027F 4099F 500F
  heats("close", 7000, 7000);
  // CHECK: slow start: 70. 262F 1027F 4099F 500F
  heats("slow start", 9000, 6800);
  // CHECK: false start: 67F 262. 1027. 4099. 500.
  heats("false start", 7500, 8800);
  // CHECK: guard fails later: 5988F
  heats("guard fails later", 7000, 0);
}
