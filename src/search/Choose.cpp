// Tries each axis for the lanes and for the copies, and each size of tile that
// the registers hold, in two loop orders.
//
// Accumulating: the serial loops run innermost, in source order, and what they
// do not move along stays in registers. For c[i][j] += a[i][k] * b[k][j]:
//
//   for j by 128: for k by 256: pack b
//     for i by 6: for j by 8: tile { for k }
//
// Streaming: the lanes' loop runs innermost, along rows of memory.
//
// A wavefront has its lanes along a serial axis, each a step behind the last.
//
// All are legal because a band's axes may be tiled and permuted, a parallel
// axis may go anywhere, and the later bands keep their order.

#include "search/Choose.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace facet {
namespace {

constexpr unsigned VectorCounts[] = {1, 2, 3, 4, 6, 8};
constexpr unsigned CopyCounts[] = {2, 3, 4, 6, 8, 12};
/// Bounds the code of one tile, in operations, and so the compile time.
constexpr unsigned LargestTile = 640;
constexpr unsigned MostPacks = 4;
/// Each lane of a wavefront walks along a row, and prefetchers follow few.
constexpr unsigned MostWavefrontLanes = 32;
/// Cells along a side of a tile that is read by rows and written by columns.
constexpr int64_t CrossingSides[] = {64, 256};
/// Bytes of each row in a strip that is kept in cache across a serial loop.
constexpr int64_t StripBytes = 4096;

class Chooser {
public:
  Chooser(const Profile &P, const Machine &Hw, bool MayPack)
      : P(P), Hw(Hw), MayPack(MayPack) {
    for (unsigned A = 0; A < P.Rank; ++A)
      (P.Axes[A].IsParallel ? Parallel : Serial).push_back(A);
    // The axes that most streams are contiguous along go inside.
    std::ranges::stable_sort(Parallel, {}, [&](unsigned A) { return pull(A); });
  }

  Choice run() {
    if (P.IsWavefront)
      return tryWavefronts();
    if (P.IsBorder) {
      tryOrders({});
      return Best;
    }
    tryCopies({});
    for (unsigned Lane : Parallel) {
      // An axis is also parallel if a condition pins it to one position.
      if (std::ranges::any_of(P.Streams, [&](const Profile::Stream &S) {
            return S.IsWritten && !(S.Varies & bit(Lane));
          }))
        continue;
      Mapping How{.LaneAxis = Lane,
                  .VectorLength = vectorLengthOf(P, Lane, Hw)};
      const Extent &Size = P.Axes[Lane].Size;
      while (How.VectorLength > 2 && How.VectorLength >= 2 * Size.Count)
        How.VectorLength /= 2;
      if (How.VectorLength < 2 || Size.Count < 2)
        continue;
      for (unsigned Vectors : VectorCounts) {
        How.Vectors = Vectors;
        if (How.lanes() < Size.Count + How.VectorLength)
          tryCopies(How);
      }
    }
    return Best;
  }

private:
  /// Enough copies that the lanes' rows can be read and written in blocks.
  Choice tryWavefronts() {
    Mapping How{.FirstInTile = 1,
                .LaneAxis = 0,
                .CopyAxis = 1,
                .VectorLength = vectorLengthOf(P, 0, Hw)};
    if (P.IsRagged || P.Clashes(bit(0) | bit(1)) || How.VectorLength < 2)
      return Best;
    for (unsigned Vectors : {1, 2, 3, 4})
      for (unsigned Copies : {4, 8, 16}) {
        How.Vectors = Vectors;
        How.Copies = Copies;
        How.Loops = {{0, How.lanes()}, {1, How.Copies}};
        if (Vectors * Copies * P.Nodes.size() <= LargestTile &&
            How.lanes() <= MostWavefrontLanes)
          weigh(How);
      }
    return Best;
  }

  int pull(unsigned A) const {
    int Sum = 0;
    for (const Profile::Stream &S : P.Streams) {
      if (S.IsScratch)
        continue;
      // The nearer a subscript is to the last, the shorter its stride.
      for (unsigned D = 0; D < S.Steps.size(); ++D)
        if (S.Steps[D][A])
          Sum -= S.Steps.size() - 1 - D;
      Sum += S.isContiguous(A) ? 4 + S.IsWritten : 0;
    }
    return Sum;
  }

  bool mayCopy(unsigned A) const {
    return P.Axes[A].IsParallel ||
           P.Axes[A].Level == P.Axes[Serial.back()].Level;
  }

  void tryCopies(Mapping How) {
    tryOrders(How);
    // Ties go to the first: the axis whose copies lie closest in memory.
    std::vector<unsigned> Axes(Parallel.rbegin(), Parallel.rend());
    Axes.insert(Axes.end(), Serial.rbegin(), Serial.rend());
    for (unsigned A : Axes) {
      if (A == How.LaneAxis || !mayCopy(A))
        continue;
      How.CopyAxis = A;
      for (unsigned Copies : CopyCounts) {
        How.Copies = Copies;
        if (Copies <= P.Axes[A].Size.Count)
          tryOrders(How);
      }
    }
  }

  void tryOrders(const Mapping &How) {
    if (How.Vectors * How.Copies > 1 &&
        How.Vectors * How.Copies * P.Nodes.size() > LargestTile)
      return;
    if (!Serial.empty())
      tryAccumulating(How);
    if (How.LaneAxis)
      tryStreaming(How, *How.LaneAxis);
    else if (P.Rank == 0)
      weigh(How);
    else
      for (unsigned A : Parallel)
        tryStreaming(How, A);
  }

  static int64_t stepOf(const Mapping &How, unsigned A) {
    return A == How.LaneAxis ? How.lanes() : A == How.CopyAxis ? How.Copies : 1;
  }

  static void addLoop(Mapping &How, unsigned A) {
    How.Loops.push_back({A, stepOf(How, A)});
  }

  /// Adds a loop over tiles of about this size.
  void addTile(Mapping &How, unsigned A, double Size) const {
    int64_t Step = stepOf(How, A);
    // Cut a known length evenly.
    if (const Extent &Whole = P.Axes[A].Size; Whole.IsBounded)
      Size =
          std::ceil(Whole.Count / std::ceil(Whole.Count / Size / 1.25) / Step) *
          Step;
    How.Loops.push_back({A, std::max<int64_t>(Size / Step, 1) * Step});
  }

  void tryStreaming(const Mapping &Shape, unsigned Inner) {
    auto Finish = [&](Mapping How, std::optional<unsigned> Crossing) {
      for (const auto *Axes : {&Parallel, &Serial})
        for (unsigned A : *Axes)
          if (A != Inner && (A != Crossing || Axes == &Serial))
            addLoop(How, A);
      if (Crossing && P.Axes[*Crossing].IsParallel)
        addLoop(How, *Crossing);
      How.FirstInTile = How.Loops.size();
      addLoop(How, Inner);
      weigh(How);
    };
    Finish(Shape, std::nullopt);
    if (!Serial.empty() && P.Axes[Inner].Size.Count > 512) {
      Mapping How = Shape;
      addTile(How, Inner, double(StripBytes) / P.Streams[0].Bytes);
      Finish(How, std::nullopt);
    }
    for (unsigned A = 0; A < P.Rank; ++A)
      if (A != Inner && P.Axes[A].Level == 0 &&
          std::ranges::any_of(P.Streams, [&](const Profile::Stream &S) {
            return !S.IsScratch && S.isContiguous(A) && (S.Varies & bit(Inner));
          }))
        for (int64_t Side : CrossingSides) {
          Mapping How = Shape;
          addTile(How, A, Side);
          addTile(How, Inner, Side);
          Finish(How, A);
        }
  }

  /// The largest steady nodes that vary along the loops and With, but not Not.
  std::vector<unsigned> packable(AxisMask Looped, AxisMask With,
                                 AxisMask Not) const {
    std::vector<unsigned> Found;
    std::vector<bool> IsNeeded(P.Nodes.size());
    for (unsigned N = P.Nodes.size(); N-- > 0;) {
      const Profile::Work &W = P.Nodes[N];
      if (!IsNeeded[N] && !W.IsRoot)
        continue;
      if (W.IsSteady && W.HasCell && !W.IsRoot && (W.Varies & Looped) &&
          (W.Varies & With) && !(W.Varies & Not) && W.Node->Type.Bits >= 8 &&
          std::has_single_bit(W.Node->Type.Bits) &&
          (W.Node->Kind == Expr::Cell || W.Node->Class != OpClass::Free))
        Found.push_back(N);
      else
        for (unsigned Operand : W.Operands)
          IsNeeded[Operand] = true;
    }
    return Found.size() <= MostPacks ? Found : std::vector<unsigned>();
  }

  void tryAccumulating(const Mapping &Shape) {
    // The loops of the tile: as many of the last serial ones as keep its shape.
    std::vector<unsigned> Around = Serial, Inside;
    if (Shape.CopyAxis && Serial.size() > 1 &&
        Shape.CopyAxis != Serial.back() && std::erase(Around, *Shape.CopyAxis))
      Around.insert(Around.end() - 1, *Shape.CopyAxis);
    AxisMask Looped = 0, Stored = 0;
    for (const Profile::Stream &S : P.Streams)
      Stored |= S.IsWritten && !S.IsFleeting ? S.Varies : 0;
    do {
      Inside.insert(Inside.begin(), Around.back());
      Looped |= bit(Around.back());
      Around.pop_back();
    } while (!Around.empty() && P.Axes[Inside[0]].IsRectangular &&
             Inside[0] != Shape.CopyAxis && Around.back() != Shape.CopyAxis &&
             !(Stored & (Looped | bit(Around.back()))));

    Mapping Plain = Shape;
    for (unsigned A : Parallel)
      if (A != Shape.LaneAxis && A != Shape.CopyAxis)
        addLoop(Plain, A);
    for (std::optional<unsigned> A : {Shape.LaneAxis, Shape.CopyAxis})
      if (A && P.Axes[*A].IsParallel)
        addLoop(Plain, *A);
    for (unsigned A : Around)
      addLoop(Plain, A);
    finishTile(Plain, Inside);
    if (Shape.LaneAxis && Around.size() <= 1 && !(Stored & Looped) &&
        P.Axes[Inside[0]].Level == 0)
      for (double Deeper : {1, 4})
        tryBlocked(Shape, Around, Inside, Looped, Deeper);
  }

  void finishTile(Mapping How, const std::vector<unsigned> &Inside) {
    How.FirstInTile = How.Loops.size();
    for (unsigned A : Inside)
      addLoop(How, A);
    weigh(How);
  }

  /// Keeps a block of the operands that vary along the lanes in the second
  /// cache, and a sliver of the others in the first.
  void tryBlocked(const Mapping &Shape, const std::vector<unsigned> &Around,
                  const std::vector<unsigned> &Inside, AxisMask Looped,
                  double Deeper) {
    unsigned Lane = *Shape.LaneAxis;
    AxisMask Copy = Shape.CopyAxis ? bit(*Shape.CopyAxis) & ~Looped : 0;
    AxisMask Moves = 0, Shared = 0;
    double BlockBytes = 0, SliverBytes = 0, Tail = 1;
    for (const Profile::Stream &S : P.Streams) {
      if (!(S.Varies & Looped))
        continue;
      double Bytes = std::max(S.Bytes, Hw.VectorBits / 8 / Shape.VectorLength);
      if (S.Varies & bit(Lane)) {
        Moves |= S.Varies;
        BlockBytes += Bytes * std::ceil(std::sqrt(S.Offsets.size()));
      } else {
        SliverBytes +=
            Bytes * S.Offsets.size() * (S.Varies & Copy ? Shape.Copies : 1);
      }
    }
    for (unsigned A = 0; A < P.Rank; ++A)
      if (A != Lane && !(Looped & bit(A)) &&
          (!(Moves & bit(A)) || !P.Axes[A].IsParallel))
        Shared |= bit(A);
    if (!Shared || !BlockBytes)
      return;
    for (unsigned A : Inside)
      Tail *= A == Inside[0] ? 1 : P.Axes[A].Size.Count;
    double Depth =
        std::min(Hw.FirstCache * 0.4 / std::max(SliverBytes, 1.0),
                 Hw.SecondCache * 0.5 / BlockBytes / (4 * Shape.lanes()));
    Depth = std::clamp(std::floor(std::min(Depth, 512.0) / Tail), 1.0, 512.0);
    if (Deeper > 1 && Tail == 1)
      return;
    Depth *= Deeper;
    if (Depth > 32)
      Depth = std::floor(Depth / 16) * 16;
    double Width = Hw.SecondCache * 0.5 / BlockBytes / Tail /
                   std::min(Depth, P.Axes[Inside[0]].Size.Count);

    Mapping How = Shape;
    for (unsigned A : Parallel)
      if (A != Lane && !((Shared | Copy) & bit(A)))
        addLoop(How, A);
    addTile(How, Lane, std::min(Width, 1024.0));
    addTile(How, Inside[0], Depth);
    unsigned BlockScope = How.Loops.size();
    for (unsigned A : Parallel)
      if ((Shared & bit(A)) && A != Shape.CopyAxis)
        addLoop(How, A);
    if (Copy && P.Axes[*Shape.CopyAxis].IsParallel)
      addLoop(How, *Shape.CopyAxis);
    for (unsigned A : Around)
      addLoop(How, A);
    unsigned SliverScope = How.Loops.size();
    addLoop(How, Lane);
    finishTile(How, Inside);

    if (!MayPack || P.IsRagged)
      return;
    for (unsigned N : packable(Looped, bit(Lane), Shared | Copy))
      How.Packs.push_back({N, BlockScope});
    if (!How.Packs.empty())
      finishTile(How, Inside);
    size_t Before = How.Packs.size();
    for (unsigned N : packable(Looped, Looped, bit(Lane))) {
      // A copy of what can be broadcast from a row already would gain nothing.
      std::optional<unsigned> S = P.Nodes[N].Stream;
      if (!S || !P.Streams[*S].isContiguous(Inside.back()) ||
          P.Streams[*S].Bytes < 4)
        How.Packs.push_back({N, SliverScope});
    }
    if (How.Packs.size() > Before)
      finishTile(How, Inside);
  }

  void weigh(const Mapping &How) {
    // Among near equals, the smaller tile has less code and shorter edges.
    double Cycles = cyclesOf(P, How, Hw, BestScore);
    double Score = Cycles * (1 + 0.002 * How.Vectors * How.Copies);
    if (Score < 0.999 * BestScore) {
      BestScore = Score;
      Best = {How, Cycles};
    }
  }

  const Profile &P;
  const Machine &Hw;
  bool MayPack;
  std::vector<unsigned> Parallel, Serial;
  Choice Best{{}, INFINITY};
  double BestScore = INFINITY;
};

} // namespace

Choice chooseMapping(const Profile &P, const Machine &Hw, bool MayPack) {
  return Chooser(P, Hw, MayPack).run();
}

} // namespace facet
