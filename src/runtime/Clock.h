// The CPU's cycle counter, which takes no system call to read.

#ifndef FACET_RUNTIME_CLOCK_H
#define FACET_RUNTIME_CLOCK_H

namespace facet {

[[gnu::always_inline]] inline unsigned long long ticks() {
#ifdef __aarch64__
  unsigned long long Count = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(Count));
  return Count;
#else
  return __builtin_ia32_rdtsc();
#endif
}

} // namespace facet

#endif
