// Finds out whether memory can be read, without a fault. To wait on a futex the
// kernel must read its word, and says so if it cannot. Every kernel and sandbox
// that has threads has that call.

#include "runtime/System.h"

namespace facet {

bool isReadable(Word First, Word Last) FACET_SYMBOL("pages.readable");

/// Whether all bytes from First to Last can be read. A range that starts just
/// before a null pointer wraps round, and cannot.
bool isReadable(Word First, Word Last) {
  constexpr Word SmallestPage = 4096, PrivateWait = 128;
  constexpr long Differs = -11, TimedOut = -110;
  // If the word has this value after all, the wait ends at once.
  constexpr Word Unlikely = 0x7fa5c3e1;
  static constexpr long long NoTime[2] = {};
  for (Word Page = First / SmallestPage; Page <= Last / SmallestPage; ++Page)
    if (long Result = system(Call::Futex, Page * SmallestPage, PrivateWait,
                             Unlikely, Word(NoTime));
        Result != Differs && Result != TimedOut)
      return false;
  return First <= Last;
}

} // namespace facet
