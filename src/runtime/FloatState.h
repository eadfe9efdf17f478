// The floating-point modes and flags, which belong to each thread.

#ifndef FACET_RUNTIME_FLOATSTATE_H
#define FACET_RUNTIME_FLOATSTATE_H

#include "runtime/System.h"

namespace facet {

#ifdef __aarch64__
struct FloatState {
  Word Modes, Flags;

  static FloatState current() {
    return {__builtin_arm_rsr64("fpcr"), __builtin_arm_rsr64("fpsr")};
  }
  bool hasTraps() const {
    constexpr Word Traps = 0x9f00;
    return Modes & Traps;
  }
  bool flushes() const {
    constexpr Word Results = 1 << 24, Halves = 1 << 19, Operands = 1;
    return Modes & (Results | Halves | Operands);
  }
  void install() const {
    __builtin_arm_wsr64("fpcr", Modes);
    __builtin_arm_wsr64("fpsr", Flags);
  }
};
#else
/// libm may use the x87 unit too. Its flags are moved to those of SSE, where
/// fetestexcept also looks.
struct FloatState {
  /// Those of SSE, and above them the x87's.
  unsigned Modes;
  unsigned Flags;

  static FloatState current() {
    constexpr unsigned AllFlags = 0x3f;
    unsigned Both = 0;
    unsigned short OldModes = 0, OldFlags = 0;
    asm volatile("stmxcsr %0; fnstcw %1; fnstsw %2"
                 : "=m"(Both), "=m"(OldModes), "=m"(OldFlags)
                 :
                 : "memory");
    return {(Both & 0xffff & ~AllFlags) | OldModes << 16,
            (Both | OldFlags) & AllFlags};
  }
  bool hasTraps() const {
    constexpr unsigned Masks = 0x3f << 7 | 0x3f << 16;
    return (Modes & Masks) != Masks;
  }
  bool flushes() const {
    constexpr unsigned Results = 1 << 15, Operands = 1 << 6;
    return Modes & (Results | Operands);
  }
  void install() const {
    unsigned Both = (Modes & 0xffff) | Flags;
    unsigned short OldModes = Modes >> 16;
    asm volatile("fnclex; ldmxcsr %0; fldcw %1"
                 :
                 : "m"(Both), "m"(OldModes)
                 : "memory");
  }
};
#endif

} // namespace facet

#endif
