// Which level of x86-64 the CPU has, and the system keeps the registers of.

#include "runtime/System.h"

#ifdef __x86_64__
namespace facet {

/// 0 until it is known. Asking the CPU takes many microseconds in a virtual
/// machine.
inline unsigned KnownLevel FACET_SYMBOL("cpu.known.1");

unsigned level() FACET_SYMBOL("cpu.level");

namespace {

struct Leaf {
  unsigned A, B, C, D;
};

Leaf identify(unsigned Number) {
  Leaf L{};
  asm volatile("cpuid"
               : "=a"(L.A), "=b"(L.B), "=c"(L.C), "=d"(L.D)
               : "a"(Number), "c"(0));
  return L;
}

template <unsigned... Bits> bool has(unsigned Register) {
  constexpr unsigned All = (... | (1U << Bits));
  return (Register & All) == All;
}

[[gnu::noinline]] unsigned findLevel() {
  constexpr unsigned Extended = 0x80000000;
  // SSE3, SSSE3, FMA, CMPXCHG16B, SSE4.1, SSE4.2, MOVBE, POPCNT, XSAVE, the
  // system's use of it, AVX and F16C; then LAHF and LZCNT.
  if (identify(0).A < 7 || identify(Extended).A == Extended ||
      !has<0, 9, 12, 13, 19, 20, 22, 23, 26, 27, 28, 29>(identify(1).C) ||
      !has<0, 5>(identify(Extended + 1).C))
    return 1;
  unsigned Kept = 0, Newer = identify(7).B;
  asm volatile("xgetbv" : "=a"(Kept) : "c"(0) : "edx");
  // BMI, AVX2 and BMI2, with the XMM and YMM registers.
  if (!has<3, 5, 8>(Newer) || !has<1, 2>(Kept))
    return 1;
  // AVX-512 F, DQ, CD, BW and VL, with the mask and ZMM registers.
  return has<16, 17, 28, 30, 31>(Newer) && has<5, 6, 7>(Kept) ? 4 : 3;
}

} // namespace

/// 1, 3 or 4. Nothing is compiled for level 2.
unsigned level() {
  unsigned Level = __atomic_load_n(&KnownLevel, __ATOMIC_RELAXED);
  if (!Level)
    __atomic_store_n(&KnownLevel, Level = findLevel(), __ATOMIC_RELAXED);
  return Level;
}

} // namespace facet
#endif
