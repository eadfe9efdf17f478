// Scratch memory. Fresh pages cost more than a small nest gains, so a block is
// kept for the next call. Taking one is a single exchange, which makes this
// safe in threads, in signal handlers and across fork.

#include "runtime/System.h"

namespace facet {

/// What a caller gets follows this header, on a cache line of its own.
struct alignas(64) Block {
  Word Bytes;
};

constexpr unsigned Shelves = 64;
/// One for each program or shared library.
inline Block *Kept[Shelves] FACET_SYMBOL("scratch.kept.1");

void *take(Word Bytes) FACET_SYMBOL("scratch.take");
void give(void *Memory) FACET_SYMBOL("scratch.give");

namespace {

void unmap(Block *B) { system(Call::Unmap, Word(B), B->Bytes); }

/// Each thread starts its search at a shelf that follows from its stack.
Block *&shelf(unsigned Step) {
  constexpr unsigned UsualStackBits = 23;
  return Kept[((Word(__builtin_frame_address(0)) >> UsualStackBits) + Step) %
              Shelves];
}

Block *empty(Block *&Shelf) {
  return __atomic_load_n(&Shelf, __ATOMIC_RELAXED)
             ? __atomic_exchange_n(&Shelf, nullptr, __ATOMIC_ACQUIRE)
             : nullptr;
}

/// Runs at exit, and when a library is unloaded.
[[gnu::destructor]] void release() {
  for (Block *&Shelf : Kept)
    if (Block *B = empty(Shelf))
      unmap(B);
}

} // namespace

/// Null if there is no memory. Bytes is less than half the address space.
void *take(Word Bytes) {
  Bytes += sizeof(Block);
  for (unsigned Step = 0; Step < Shelves; ++Step)
    if (Block *B = empty(shelf(Step))) {
      if (B->Bytes >= Bytes)
        return B + 1;
      unmap(B);
      break;
    }
  // Pages that are never touched cost nothing, and spare a later regrowth.
  constexpr Word Grain = 256 << 10, ReadAndWrite = 3, PrivateAnonymous = 0x22;
  constexpr Word FirstError = -4095;
  Bytes = (Bytes + Grain - 1) / Grain * Grain;
  Word Address = system(Call::Map, 0, Bytes, ReadAndWrite, PrivateAnonymous);
  if (Address >= FirstError)
    return nullptr;
  auto *B = __builtin_bit_cast(Block *, Address);
  B->Bytes = Bytes;
  return B + 1;
}

void give(void *Memory) {
  Block *B = static_cast<Block *>(Memory) - 1;
  for (unsigned Step = 0; Step < Shelves; ++Step)
    if (Block *None = nullptr; __atomic_compare_exchange_n(
            &shelf(Step), &None, B, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
      return;
  unmap(B);
}

} // namespace facet
