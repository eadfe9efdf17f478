// Recovers dimensions from what multiplies the counters.
//
//   8*n*i + 8*j  and  (8*n + 8)*i   =>   strides (8*n, 8): [i][j] and [i][i]
//
// The simplest factors become strides, and the others sums of them.

#include "model/Delinearise.h"

#include "support/Refusal.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace facet {
namespace {

/// Rows shorter than this stay part of the next dimension, which is exact.
constexpr int64_t ShortestRow = 5;
/// The furthest before its row's start that a stencil is expected to look.
constexpr int64_t FurthestBack = 8;

bool varies(Symbol S) { return S.Kind != Symbol::Param; }

/// Takes multiples of the symbolic strides out of Rest, and returns how many.
std::vector<Poly> reduce(Poly &Rest, const std::vector<Poly> &Strides,
                         bool ConstantsOnly) {
  std::vector<Poly> Counts;
  for (const Poly &Stride : Strides) {
    Poly Count = Rest.quotient(Stride);
    Counts.push_back(ConstantsOnly ? Poly(Count.constant()) : Count);
    Rest -= Counts.back() * Stride;
  }
  return Counts;
}

/// A loop that starts on the diagonal steps by a row and a bit. The row is what
/// the source has multiplied by.
Poly rowOf(const Poly &Factor, const std::set<Poly> &Written) {
  Poly Row = Factor;
  for (const Poly &Each : Written) {
    Poly Times =
        Each.isConstant()
            ? 0
            : (Factor - Factor.constant()).quotient(Each - Each.constant());
    if (Poly Other = Each * Times;
        Times.isConstant() && (Factor - Other).isConstant() &&
        std::abs(Other.constant()) < std::abs(Row.constant()))
      Row = Other;
  }
  return Row;
}

Poly plainOf(const Poly &Factor) {
  Poly Plain = Factor.exactQuotient(Factor.content());
  return Plain.substitute([](Symbol) { return Poly(100); }).constant() < 0
             ? -Plain
             : Plain;
}

/// Numbers that rise with the likely size of each stride.
std::map<Poly, int> ranksOf(const std::vector<FlatAccess> &Accesses,
                            const RowHints &Hints) {
  std::map<Poly, int> Ranks;
  for (const Poly &Stride : Hints.Described)
    Ranks.emplace(Stride, Ranks.size());
  if (Hints.FollowsLoops)
    for (const FlatAccess &A : Accesses)
      for (Symbol S : A.Offset.symbols())
        if (Poly Factor = A.Offset.factorOf(S);
            S.Kind == Symbol::Counter && !Factor.isConstant())
          Ranks.emplace(plainOf(Factor), -int(S.Index));
  return Ranks;
}

std::vector<Poly> symbolicStrides(const std::vector<Poly> &Factors,
                                  std::map<Poly, int> Ranks) {
  std::map<Poly, int64_t> Multiples;
  for (const Poly &Factor : Factors) {
    if (Factor.isConstant())
      continue;
    Poly Plain = plainOf(Factor);
    Multiples[Plain] = std::gcd(Multiples[Plain], Factor.content());
  }
  std::vector<Poly> Candidates, Strides;
  Candidates.reserve(Multiples.size());
  for (const auto &[Plain, Multiple] : Multiples)
    Candidates.push_back(Plain * Multiple);
  std::ranges::stable_sort(Candidates, {}, [&](const Poly &P) {
    return std::tuple(P.degree(), P.terms().size(), std::abs(P.constant()),
                      Ranks[plainOf(P)]);
  });
  for (const Poly &Candidate : Candidates) {
    Poly Rest = Candidate;
    reduce(Rest, Strides, true);
    if (!Rest.isConstant())
      Strides.insert(Strides.begin(), Candidate);
  }
  return Strides;
}

/// A loop that is unrolled along the rows steps by several of them, and its
/// accesses start at each of those.
void addUnrolledRows(const std::vector<FlatAccess> &Accesses,
                     std::vector<Poly> &Factors) {
  std::set<Poly> Offsets;
  for (const FlatAccess &A : Accesses)
    Offsets.insert(A.Offset);
  for (const Poly &Step : std::set<Poly>(Factors.begin(), Factors.end()))
    for (int64_t Times = 2;
         !Step.isConstant() && Times <= int64_t(Offsets.size()); ++Times) {
      if (Step.content() % Times)
        continue;
      Poly Row = Step.exactQuotient(Times);
      if (std::ranges::any_of(Offsets, [&](const Poly &First) {
            int64_t N = 1;
            while (N < Times && Offsets.contains(First + Row * N))
              ++N;
            return N == Times;
          }))
        Factors.push_back(Row);
    }
}

/// A row may hold a few sections, as queries, keys and values do in
/// q[t * 3 * c + 2 * c + i]. No loop then has a bound in c.
void addSections(const std::vector<FlatAccess> &Accesses,
                 std::vector<Poly> &Factors) {
  constexpr int64_t MostSections = 8;
  auto IsInBounds = [&](Symbol S) {
    return std::ranges::any_of(Accesses, [&](const FlatAccess &A) {
      return parametersOf(A.Domain).contains(S);
    });
  };
  for (const Poly &Row : std::set<Poly>(Factors.begin(), Factors.end())) {
    if (Row.terms().size() != 1 || Row.degree() != 1)
      continue;
    Symbol Length = Row.symbols()[0];
    int64_t Whole = Row.coefficient(Length), Section = Whole;
    for (const FlatAccess &A : Accesses)
      Section = std::gcd(Section, A.Offset.coefficient(Length));
    if (Section < Whole && Whole / Section <= MostSections &&
        !IsInBounds(Length))
      Factors.push_back(Poly(Length) * Section);
  }
}

/// A dimension along which no loop runs, such as that of the fields in
/// q(i, j, k, 2), shows only in the fixed offsets.
void addIdleDimensions(const std::vector<FlatAccess> &Accesses,
                       const std::vector<Poly> &Described,
                       std::vector<Poly> &Factors) {
  std::map<Poly, int64_t> Multiples;
  for (const FlatAccess &A : Accesses) {
    Poly Rest = A.Offset;
    for (const Poly &Stride : Described | std::views::reverse)
      if (Poly Count = Rest.quotient(Stride); !Count.isZero()) {
        Multiples[Stride] = std::gcd(Multiples[Stride], Count.content());
        Rest -= Count * Stride;
      }
  }
  for (const Poly &Factor : Factors)
    if (!Factor.isConstant())
      Multiples.erase(plainOf(Factor));
  for (const auto &[Stride, Multiple] : Multiples)
    Factors.push_back(Stride * Multiple);
}

int64_t nearestQuotient(int64_t N, int64_t D) {
  return (N + (N < 0 ? -D : D) / 2) / D;
}

/// The row that a factor most likely stands for. A diagonal steps by a row and
/// a bit, and an unrolled loop by a few rows.
std::optional<int64_t> constantRowOf(int64_t Factor, int64_t Below,
                                     const std::map<int64_t, unsigned> &Votes,
                                     const RowHints &Hints,
                                     const std::set<int64_t> &Barred) {
  auto IsWritten = [&](int64_t N) {
    return Hints.Declared.contains(N) || Hints.Products.contains(N);
  };
  std::vector<int64_t> Candidates;
  for (int64_t Rows = ShortestRow - 1; Rows > 1; --Rows)
    if (Factor % Rows == 0 && IsWritten(Factor / Rows))
      Candidates.push_back(Factor / Rows);
  for (int64_t N = Factor - 2 * Below; N <= Factor + 2 * Below; N += Below)
    if (IsWritten(N) || Votes.contains(N))
      Candidates.push_back(N);
  std::erase_if(Candidates, [&](int64_t N) {
    return N < ShortestRow * Below || Barred.contains(N);
  });
  if (Candidates.empty())
    return std::nullopt;
  // The source may spell out a diagonal's step too, but that is the longer.
  return std::ranges::max(Candidates, {}, [&](int64_t N) {
    return std::tuple(Hints.Declared.contains(N), IsWritten(N),
                      IsWritten(N) ? 0 : Votes.at(N) + (N / Below % 2 == 0));
  });
}

/// Largest first, ending in Unit.
std::vector<int64_t> constantStrides(const std::vector<int64_t> &Factors,
                                     int64_t Unit, const RowHints &Hints,
                                     bool MayGuess,
                                     const std::set<int64_t> &Barred) {
  std::vector<int64_t> Strides{Unit};
  if (!MayGuess) {
    for (int64_t Row : Hints.Declared)
      if (Row > Strides.front() && Row % Strides.front() == 0 &&
          !Barred.contains(Row))
        Strides.insert(Strides.begin(), Row);
    return Strides;
  }
  std::map<int64_t, unsigned> Votes;
  for (int64_t Factor : Factors)
    Votes[std::abs(Factor)] += 2;
  for (const auto &Entry : Votes)
    if (Entry.first >= ShortestRow * Strides.front())
      if (std::optional<int64_t> Row =
              constantRowOf(Entry.first, Strides.front(), Votes, Hints, Barred);
          Row && *Row % Unit == 0)
        Strides.insert(Strides.begin(), *Row);
  return Strides;
}

/// The bounds of a subscript, if it is simple enough to have any.
Interval rangeOf(const Poly &Subscript, const isl::set &Domain) {
  if (!Subscript.isAffine() || Subscript.has(Symbol::Atom))
    return {};
  return boundsOf(Domain, Subscript);
}

std::vector<Poly> split(const FlatAccess &A, const std::vector<Poly> &Symbolic,
                        const std::vector<int64_t> &Constant,
                        const std::vector<Poly> &Strides) {
  std::vector<Poly> Subscripts(Strides.size());
  Poly Fixed = A.Offset;
  auto Place = [&](Poly Factor, const Poly &Times, bool IsFixed) {
    std::vector<Poly> Counts = reduce(Factor, Symbolic, !IsFixed);
    for (size_t D = 0; D < Constant.size(); ++D) {
      int64_t Stride = Constant[D],
              Next = Constant[std::min(D + 1, Constant.size() - 1)];
      Poly Count;
      for (const auto &[M, N] : Factor.terms()) {
        // A fixed offset lies in its row, or just before it.
        int64_t Back = std::min(Stride / 4, FurthestBack * Next);
        int64_t Floor = (N + Back) / Stride - ((N + Back) % Stride < 0);
        Count +=
            Poly(M, IsFixed && M.empty() ? Floor : nearestQuotient(N, Stride));
      }
      Factor -= Count * Stride;
      Counts.push_back(Count);
    }
    for (unsigned D = 0; D < Counts.size(); ++D)
      Subscripts[D] += Counts[D] * Times;
  };
  for (Symbol S : A.Offset.symbols())
    if (varies(S)) {
      Place(A.Offset.factorOf(S), S, false);
      Fixed -= A.Offset.factorOf(S) * S;
    }
  Place(Fixed, 1, true);

  // a[i][n - 1] comes out as a[i + 1][-1]: borrow a row.
  for (unsigned D = Strides.size(); D-- > 1;) {
    Poly Row = Strides[D - 1].quotient(Strides[D]);
    if (std::ranges::all_of(Subscripts[D].terms(),
                            [](const auto &T) { return T.second > 0; }) ||
        !Row.isAffine() || Row * Strides[D] != Strides[D - 1])
      continue;
    if (Interval R = rangeOf(Subscripts[D], A.Domain); R.Max && *R.Max < 0) {
      Subscripts[D] += Row;
      Subscripts[D - 1] -= 1;
    }
  }
  return Subscripts;
}

/// Whether the subscripts are already known to run past a constant row's end.
bool overflowsRow(const ArrayShape &Shape,
                  const std::vector<FlatAccess> &Accesses, unsigned D) {
  int64_t Low = INT64_MAX, High = INT64_MIN;
  std::set<std::pair<Poly, const isl_set *>> Seen;
  for (unsigned N = 0; N < Accesses.size(); ++N) {
    const Poly &Subscript = Shape.Subscripts[N][D];
    if (!Seen.emplace(Subscript, Accesses[N].Domain.get()).second)
      continue;
    Interval R = rangeOf(Subscript, Accesses[N].Domain);
    for (std::optional<int64_t> End : {R.Min, R.Max})
      if (End) {
        Low = std::min(Low, *End);
        High = std::max(High, *End);
      }
  }
  return Low < High && High - Low >= Shape.Strides[D - 1].constant() /
                                         Shape.Strides[D].constant();
}

} // namespace

ArrayShape delinearise(const std::vector<FlatAccess> &Accesses,
                       const RowHints &Hints, bool MayGuess) {
  std::vector<Poly> Factors;
  for (const FlatAccess &A : Accesses)
    for (Symbol S : A.Offset.symbols())
      if (varies(S))
        Factors.push_back(rowOf(A.Offset.factorOf(S), Hints.Factors));
  if (MayGuess) {
    addUnrolledRows(Accesses, Factors);
    addSections(Accesses, Factors);
  }
  addIdleDimensions(Accesses, Hints.Described, Factors);
  std::vector<Poly> Symbolic =
      symbolicStrides(Factors, ranksOf(Accesses, Hints));

  int64_t Unit = 0;
  std::vector<int64_t> Rests;
  for (const FlatAccess &A : Accesses) {
    Poly Fixed = A.Offset;
    for (Symbol S : A.Offset.symbols())
      if (varies(S)) {
        Poly Factor = A.Offset.factorOf(S);
        Fixed -= Factor * S;
        reduce(Factor, Symbolic, true);
        // A factor that the strides do not span gets a dimension of its own.
        if (!Factor.isConstant())
          Symbolic.push_back(Factor);
        else
          Rests.push_back(Factor.constant());
      }
    reduce(Fixed, Symbolic, false);
    Unit = std::gcd(std::gcd<int64_t>(Unit, A.Bytes), Fixed.content());
  }
  for (int64_t Rest : Rests)
    Unit = std::gcd(Unit, Rest);

  for (std::set<int64_t> Barred;;) {
    std::vector<int64_t> Constant =
        constantStrides(Rests, Unit, Hints, MayGuess, Barred);
    ArrayShape Shape{static_cast<unsigned>(Unit), Symbolic};
    Shape.Strides.insert(Shape.Strides.end(), Constant.begin(), Constant.end());
    for (const FlatAccess &A : Accesses) {
      Shape.Subscripts.push_back(split(A, Symbolic, Constant, Shape.Strides));
      Poly Sum;
      for (unsigned D = 0; D < Shape.Strides.size(); ++D)
        Sum += Shape.Subscripts.back()[D] * Shape.Strides[D];
      if (Sum != A.Offset)
        throw Refusal{Why::TooLarge, "an array whose shape is too irregular"};
    }
    unsigned Row = 1;
    while (Row < Constant.size() &&
           !overflowsRow(Shape, Accesses, Symbolic.size() + Row))
      ++Row;
    if (Row == Constant.size())
      return Shape;
    Barred.insert(Constant[Row - 1]);
  }
}

} // namespace facet
