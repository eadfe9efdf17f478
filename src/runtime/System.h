// The files of this folder become part of the user's object, as bitcode that
// emit/Runtime.cpp links in. They ask the kernel directly for what they need,
// because a program may define, wrap or count any function of the C library.
// Their symbols have dots, which no name in a source file has.

#ifndef FACET_RUNTIME_SYSTEM_H
#define FACET_RUNTIME_SYSTEM_H

#define FACET_SYMBOL(NAME) asm("facet." NAME)

namespace facet {

/// As wide as a pointer.
using Word = unsigned long;

/// The numbers of Linux's system calls.
enum class Call : short {
#if defined(__x86_64__)
  Map = 9,
  Unmap = 11,
  MaskSignals = 14,
#ifdef __ILP32__
  WriteVector = 516,
#else
  WriteVector = 20,
#endif
  Yield = 24,
  ProcessId = 39,
  Futex = 202,
  Affinity = 204,
#elif defined(__i386__)
  Map = 90,
  Unmap = 91,
  MaskSignals = 175,
  WriteVector = 146,
  Yield = 158,
  ProcessId = 20,
  Futex = 240,
  Affinity = 242,
#elif defined(__aarch64__)
  Map = 222,
  Unmap = 215,
  MaskSignals = 135,
  WriteVector = 66,
  Yield = 124,
  ProcessId = 172,
  Futex = 98,
  Affinity = 123,
#endif
};

/// Returns the negated error on failure, and leaves errno alone. Only a mapping
/// has further arguments: no file, and no offset.
[[gnu::always_inline]] inline long system(Call Which, Word A = 0, Word B = 0,
                                          Word C = 0, Word D = 0) {
#if defined(__x86_64__)
  using Register = unsigned long long;
  constexpr Register Narrow = sizeof(Word) == 4 ? 1 << 30 : 0;
  register Register Fourth asm("r10") = D, File asm("r8") = -1,
                           Offset asm("r9") = 0;
  Register Result = Register(Which) | Narrow;
  asm volatile("syscall"
               : "+a"(Result)
               : "D"(Register(A)), "S"(Register(B)), "d"(Register(C)),
                 "r"(Fourth), "r"(File), "r"(Offset)
               : "rcx", "r11", "memory");
#elif defined(__i386__)
  // This mapping call takes its arguments from memory.
  Word All[] = {A, B, C, D, Word(-1), 0}, Result = Word(Which);
  asm volatile("int $0x80"
               : "+a"(Result)
               : "b"(Which == Call::Map ? Word(All) : A), "c"(B), "d"(C), "S"(D)
               : "memory");
#elif defined(__aarch64__)
  register Word Number asm("x8") = Word(Which), Result asm("x0") = A,
                       Second asm("x1") = B, Third asm("x2") = C,
                       Fourth asm("x3") = D, File asm("x4") = -1,
                       Offset asm("x5") = 0;
  asm volatile("svc 0"
               : "+r"(Result)
               : "r"(Number), "r"(Second), "r"(Third), "r"(Fourth), "r"(File),
                 "r"(Offset)
               : "memory");
#endif
  return long(Result);
}

} // namespace facet

#endif
