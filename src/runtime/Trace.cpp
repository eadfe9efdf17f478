// Prints what --facet-trace has counted, or hands it to `facet profile`.

#include "runtime/System.h"

/// This is null unless tools/sampler is loaded.
extern "C" [[gnu::weak, gnu::visibility("default")]] void
facetProfileCount(const char *Nest, const char *What, unsigned long long Runs);

namespace facet {

using Count = unsigned long long;

void print(const char *Place, const char *Nest, const Count *Counts,
           const char *const *Causes, Word Length) FACET_SYMBOL("trace.print");

namespace {

/// A line for standard error. It is written at once, so that the lines of
/// several processes do not mix.
class Line {
public:
  Line &operator<<(const char *Text) {
    Word Length = 0;
    while (Text[Length])
      ++Length;
    Pieces[Used++] = {Text, Length};
    return *this;
  }

  Line &operator<<(Count N) {
    *--Digit = '\0';
    do {
      // Long division in 16-bit steps, as a 32-bit target would call a library.
      unsigned Rest = 0;
      Count Tenth = 0;
      for (int Shift = 48; Shift >= 0; Shift -= 16) {
        Rest = (Rest % 10 << 16) + unsigned(N >> Shift & 0xffff);
        Tenth = (Tenth << 16) + Rest / 10;
      }
      *--Digit = char('0' + Rest % 10);
      N = Tenth;
    } while (N);
    return *this << Digit;
  }

  void end() {
    constexpr Word StandardError = 2;
    *this << "\n";
    system(Call::WriteVector, StandardError, Word(Pieces), Used);
  }

private:
  struct {
    const char *Text;
    Word Length;
  } Pieces[8];
  Word Used = 0;
  char Digits[48];
  char *Digit = Digits + sizeof Digits;
};

} // namespace

/// Counts has the runs of the fast version, those of the original, and then one
/// for each cause but the last, which explains whatever runs remain.
void print(const char *Place, const char *Nest, const Count *Counts,
           const char *const *Causes, Word Length) {
  Count Left = Counts[1];
  if (facetProfileCount) {
    facetProfileCount(Nest, "fast", Counts[0]);
    facetProfileCount(Nest, "original", Left);
  } else {
    Line Totals;
    (Totals << Place << ": fast " << Counts[0] << ", original " << Left).end();
  }
  for (Word N = 0; N < Length; ++N)
    if (Count Runs = N + 1 < Length ? Counts[N + 2] : Left) {
      Line Detail;
      if (facetProfileCount)
        facetProfileCount(Nest, Causes[N], Runs);
      else
        (Detail << Place << ": " << Runs << " because " << Causes[N]).end();
      Left -= Runs;
    }
}

} // namespace facet
