// The arrays of a structure or a COMMON block share one base, and LLVM keeps no
// trace of where each begins. As one array they would have no shape, or seem to
// depend on each other past their ends. So accesses that lie far apart are
// taken to be to different arrays:
//
//   s[8*i] += s[800 + 1600*i + 8*j]   =>   y[i] += a[i][j], with a at s + 800
//
// That is a guess, and safe because the guard compares the two like any others.

#include "detect/Aliases.h"
#include "lift/Paths.h"

#include "llvm/ADT/IntEqClasses.h"

#include <numeric>

using namespace llvm;

namespace facet {
namespace {

/// How far a neighbour may lie along each dimension, and within a row.
constexpr int64_t MostSteps = 8, MostBytes = 512;
/// Within this, no arithmetic below overflows.
constexpr int64_t LargestOffset = int64_t(1) << 48;

/// The accesses that have one offset, in one block.
struct Course {
  SmallVector<const Path *, 2> Paths;
  int64_t Start = 0;
  /// Largest first.
  SmallVector<int64_t, 4> Strides;
  /// The first and last offset, or the start where they are not known.
  int64_t First = 0, Last = 0;
  bool IsFirstKnown = false, IsLastKnown = false, MayFall = false,
       HasData = false;

  int64_t widest() const { return Strides.empty() ? 0 : Strides[0]; }
};

std::vector<Course> coursesOf(const std::vector<Path> &Paths, const Lifter &L) {
  std::map<std::pair<Poly, const Domains::Block *>, size_t> Numbers;
  std::vector<Course> Courses;
  for (const Path &P : Paths) {
    const Poly &Offset = P.Offsets[0];
    auto [It, IsNew] = Numbers.try_emplace({Offset, P.Block}, Courses.size());
    if (IsNew) {
      Course &W = Courses.emplace_back();
      W.First = W.Last = W.Start = Offset.constant();
      W.HasData = L.Values.hasData(Offset);
      for (const auto &[Symbols, Factor] : Offset.terms())
        if (Factor < -LargestOffset || Factor > LargestOffset)
          return {};
        else if (!Symbols.empty())
          W.Strides.push_back(std::abs(Factor));
      sort(W.Strides, std::greater());
    }
    Courses[It->second].Paths.push_back(&P);
  }
  return Courses;
}

void bound(Course &W) {
  const Path &P = *W.Paths[0];
  const Poly &Offset = P.Offsets[0];
  if (!Offset.isAffine() || Offset.has(Symbol::Atom))
    return;
  Interval Known = boundsOf(P.Block->Iterations, Offset);
  // The range of a parameter's type says nothing of the array.
  auto IsReal = [&](std::optional<int64_t> End) {
    return End && *End > W.Start - INT32_MAX && *End < W.Start + INT32_MAX;
  };
  W.IsFirstKnown = IsReal(Known.Min);
  W.First = W.IsFirstKnown ? *Known.Min : W.Start;
  W.IsLastKnown = IsReal(Known.Max);
  W.Last = std::max(W.IsLastKnown ? *Known.Max : W.Start, W.First);
  W.MayFall = !W.IsFirstKnown &&
              any_of(Offset.termsWith(Symbol::Counter).terms(),
                     [](const auto &Term) { return Term.second < 0; });
}

bool isFewSteps(int64_t Bytes, const Course &Along) {
  for (int64_t Stride : Along.Strides)
    if (int64_t Steps = divideNearest(std::abs(Bytes), Stride);
        Steps <= MostSteps)
      Bytes = std::abs(Bytes) - Steps * Stride;
  return std::abs(Bytes) <= MostBytes;
}

bool areNeighbours(const Course &A, const Course &B) {
  int64_t Gap = std::abs(A.Start - B.Start);
  auto Spans = [&](const Course &Wide, const Course &Narrow) {
    return isFewSteps(Gap, Wide) && (isFewSteps(Narrow.widest(), Wide) ||
                                     isFewSteps(Wide.widest(), Narrow));
  };
  return Gap <= MostBytes || Spans(A, B) || Spans(B, A) ||
         (A.widest() == B.widest() && Gap <= MostSteps * A.widest());
}

/// Then one array describes both exactly, and takes no test for overlap.
bool areKnownRows(const Course &A, const Course &B) {
  return A.IsFirstKnown && A.IsLastKnown && B.IsFirstKnown && B.IsLastKnown &&
         A.Strides == B.Strides &&
         (A.Strides.empty() || isFewSteps((A.Start - B.Start) % A.widest(), A));
}

/// The guard cannot bound every subscript that is data.
bool areComparable(const Course &A, const Course &B, const Clone &C) {
  return !(A.HasData || B.HasData) ||
         areApartByType(C, *A.Paths[0]->Access, *B.Paths[0]->Access);
}

/// The loops that cover most of an array start at or near its first cell.
int64_t originOf(ArrayRef<const Course *> Courses) {
  const Course &Main =
      **std::ranges::min_element(Courses, {}, [](const Course *W) {
        return std::pair(-std::ssize(W->Strides), W->First);
      });
  return all_of(Courses, [](const Course *W) { return !areNeighbours(*W, {}); })
             ? Main.First
             : 0;
}

/// Where the bounds are not known, the start may lie a step before the array.
int64_t innerOffsetOf(const Course &W) {
  return W.IsFirstKnown ? W.First
                        : W.Start + std::reduce(W.Strides.begin(),
                                                W.Strides.end(), int64_t(0));
}

} // namespace

std::vector<std::vector<Path>> splitIntoMembers(const std::vector<Path> &Paths,
                                                const Lifter &L) {
  std::vector<Course> Courses = coursesOf(Paths, L);
  if (all_of(Courses, [](const Course &W) { return areNeighbours(W, {}); }))
    return {Paths};
  for (Course &W : Courses)
    bound(W);
  std::ranges::stable_sort(Courses, {}, &Course::First);
  IntEqClasses Classes(Courses.size());
  for (auto [N, W] : enumerate(Courses))
    for (auto [M, Before] : enumerate(ArrayRef(Courses).take_front(N)))
      if (W.First <= Before.Last || (W.MayFall && M + 1 == N) ||
          areNeighbours(Before, W) || areKnownRows(Before, W) ||
          !areComparable(Before, W, L.C))
        Classes.join(M, N);
  Classes.compress();

  std::vector<SmallVector<const Course *>> Groups(Classes.getNumClasses());
  for (auto [N, W] : enumerate(Courses))
    Groups[Classes[N]].push_back(&W);
  std::vector<std::vector<Path>> Members;
  for (ArrayRef<const Course *> Group : Groups) {
    SmallVector<const Path *> Own;
    int64_t Origin = originOf(Group), Inside = INT64_MIN;
    for (const Course *W : Group) {
      append_range(Own, W->Paths);
      Inside = std::max(Inside, innerOffsetOf(*W));
    }
    sort(Own);
    std::vector<Path> &Member = Members.emplace_back();
    for (const Path *P : Own) {
      Path &Moved = Member.emplace_back(*P);
      Moved.Offsets[0] -= Origin;
      Moved.Origin += Origin;
      Moved.Inside = Inside;
    }
  }
  return Members;
}

} // namespace facet
