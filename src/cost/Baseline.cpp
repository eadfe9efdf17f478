// What a plan has to beat. In doubt this flatters the source, since a plan that
// gains nothing is worse than none.

#include "cost/Baseline.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace facet {
namespace {

/// Whether a value goes round the innermost loop in a cycle. One that is only
/// handed on to the next iteration does not stop LLVM's vectoriser.
bool recurs(Site Body, const std::vector<BandAxis> &Axes) {
  for (unsigned A = 0; A + 1 < Axes.size(); ++A)
    Body.fix(Axes[A].Position);
  // LLVM's scalars have no storage, so only their values order anything.
  std::erase_if(Body.Edges, [&](const Dependence &D) {
    const Statement &From = Body.M->Statements[D.From],
                    &To = Body.M->Statements[D.To];
    auto IsInMemory = [&](const Statement &Writer, const Statement &Other) {
      return !Body.M->Arrays[Writer.Target->Id].isScratch() &&
             std::ranges::count(Other.accesses(), Writer.Target->Id, &Expr::Id);
    };
    return !IsInMemory(From, To) && !IsInMemory(To, From) &&
           !std::ranges::count(To.reads(), From.Target->Id, &Expr::Id);
  });
  return components(Body, {}).size() < Body.Parts.size() ||
         std::ranges::any_of(
             Body.Edges, [](const Dependence &D) { return D.From == D.To; });
}

/// Whether the body reads a cell that its last iteration wrote.
bool readsLastStore(const Site &Body) {
  for (const Part &Writer : Body.Parts) {
    const Statement &S = Body.statement(Writer);
    Symbol Inner = counter(S.depth() - 1);
    std::vector<Poly> Before = S.Target->Subscripts;
    for (Poly &Subscript : Before)
      Subscript = Subscript.substitute(Inner, Poly(Inner) - 1);
    for (const Part &Reader : Body.Parts)
      for (const ExprRef &E : Body.statement(Reader).reads())
        if (E->Id == S.Target->Id && E->Subscripts == Before &&
            Before != S.Target->Subscripts)
          return true;
  }
  return false;
}

/// Whether a store and another access to its array have ranges of addresses
/// that meet, as the last loops run.
bool rangesMeet(const Site &Body, unsigned Loops) {
  for (const Part &Writer : Body.Parts) {
    const Statement &S = Body.statement(Writer);
    const Array &Of = Body.M->Arrays[S.Target->Id];
    if (Of.Kind != Array::Memory || !Of.Tables.empty() || Of.Strides.size() < 2)
      continue;
    unsigned Outer = S.depth() - std::min(Loops, S.depth());
    isl::map Stored = S.Target->Cells.intersect_domain(Writer.Domain);
    for (const Part &Other : Body.Parts)
      for (const ExprRef &E : Body.statement(Other).accesses()) {
        if (E->Id != S.Target->Id || E->Subscripts == S.Target->Subscripts)
          continue;
        isl::map Touched = E->Cells.intersect_domain(Other.Domain);
        auto Precedes = [&](const isl::map &First, const isl::map &Second) {
          return !sharingOuter(callIsl(isl_map_lex_le_map, First, Second),
                               Outer)
                      .is_empty();
        };
        if (Precedes(Stored, Touched) && Precedes(Touched, Stored))
          return true;
      }
  }
  return false;
}

/// By how much LLVM's SLP vectoriser may speed up a body of integers that is a
/// short loop, unrolled. The instructions for sums of bytes do several steps at
/// once.
double straightLineSpeed(const Features &P) {
  constexpr int64_t ShortestRun = 8;
  auto IsReal = [](const Features::Work &W) {
    return W.Node->Type.Kind == ValueType::Float;
  };
  // Neighbours along the loop itself are a filter's taps.
  auto HasTaps = [&](const Features::ReferenceGroup &G) {
    return G.Offsets.size() > 1 && G.isAdjacent(P.Rank - 1);
  };
  if (P.Rank == 0 || std::ranges::any_of(P.Nodes, IsReal) ||
      std::ranges::any_of(P.Groups, HasTaps))
    return 1;
  int64_t Longest = 0;
  for (const Features::ReferenceGroup &G : P.Groups)
    for (std::vector<int64_t> Offset : G.Offsets)
      for (int64_t Run = 1; G.Row && G.Offsets.contains(Offset); ++Run) {
        Longest = std::max(Longest, Run);
        Offset[*G.Row] += G.CellsEach;
      }
  return Longest < ShortestRun ? 1 : Longest;
}

/// The faster of the scalar loop and the vectorised one.
double bestCycles(Features P, const Machine &Hw, double Enough) {
  Mapping How{.FirstInTile = P.Rank ? P.Rank - 1 : 0, .IsByLlvm = true};
  for (unsigned A = 0; A < P.Rank; ++A)
    How.Loops.push_back({A, 1});
  double Scalar = cyclesOf(P, How, Hw, Enough) / straightLineSpeed(P);
  // LLVM's vectors run only where they are full.
  if (P.Rank == 0 || P.ByLlvm.IsScalar || P.Axes[P.Rank - 1].Size.IsShort)
    return Scalar;

  unsigned Last = P.Rank - 1;
  bool Reorders = std::ranges::all_of(P.Nodes, [&](const Features::Work &W) {
    if (W.IsRoot)
      return !(W.Varies & bit(Last)) || P.Groups[*W.Group].IsFleeting ||
             std::ranges::none_of(P.Groups,
                                  [&](const Features::ReferenceGroup &S) {
                                    return S.IsRead && S.Array == W.Node->Id;
                                  });
    return W.IsSteady || W.Node->Kind != Expr::Op || W.Node->MayReorder;
  });
  bool HasCalls = std::ranges::any_of(P.Nodes, [](const Features::Work &W) {
    return W.Node->SetsErrno || W.Node->IsAlarm ||
           (W.Node->Class >= OpClass::Call &&
            (W.Node->When || W.Node->Class == OpClass::Loop));
  });
  // A load that runs ahead of the stores to its array is no obstacle.
  bool RunsAhead =
      P.ByLlvm.IsVectorised &&
      std::ranges::all_of(P.Groups, [&](const Features::ReferenceGroup &S) {
        return !S.IsWritten || (S.Varies & bit(Last));
      });
  if ((P.Axes[Last].Carries && !Reorders && !RunsAhead) || HasCalls)
    return Scalar;
  P.Axes[Last].Carries = false;
  How.LaneAxis = Last;
  How.VectorLength = vectorLengthOf(P, Last, Hw);
  How.Vectors = 4;
  while (How.Vectors > 1 && How.lanes() > P.Axes[Last].Size.Count)
    How.Vectors /= 2;
  How.Loops.back().Size = How.lanes();
  return std::min(Scalar, cyclesOf(P, How, Hw, Enough));
}

} // namespace

std::vector<Features>
featuresOfSource(const Model &M, const Dependences &D,
                 const std::map<unsigned, Compiled> &Blocks) {
  Site All = rootOf(M, D);
  std::map<std::vector<unsigned>, std::vector<Part>> Bodies;
  for (const Part &X : All.Parts) {
    const Statement &S = All.statement(X);
    Bodies[{S.Order.begin(), S.Order.end() - 1}].push_back(X);
  }
  std::vector<Features> Result;
  for (auto &Entry : Bodies) {
    Workload Body{All.only(std::move(Entry.second))};
    const Statement &First = Body.statement(Body.Parts[0]);
    std::vector<BandAxis> Axes(First.depth());
    for (unsigned Depth = 0; Depth < Axes.size(); ++Depth)
      for (const Part &X : Body.Parts)
        Axes[Depth].Position[X.Stmt] = counter(Depth);
    for (StmtId Id = 0; Id < Body.Parts[0].Stmt; ++Id)
      for (const ExprRef &E : M.Statements[Id].accesses())
        if (rankOf(E->Subscripts) >= First.depth())
          Body.Warm[E->Id] =
              std::max(Body.Warm[E->Id], commonDepth(M.Statements[Id], First));
    Result.push_back(featuresOf(Body, Axes));
    Result.back().IsRagged = false;
    if (Blocks.contains(First.Block))
      Result.back().ByLlvm = Blocks.at(First.Block);
    if (!Axes.empty() && Result.back().Axes.back().Carries)
      Result.back().Axes.back().Carries = recurs(Body, Axes);
    // LLVM may vectorise such a loop behind a test for overlap, which then
    // fails.
    if (!Axes.empty() && readsLastStore(Body))
      Result.back().ByLlvm.IsVectorised = false;
    if (Compiled &Loop = Result.back().ByLlvm;
        Loop.TestedLoops && !Loop.IsScalar &&
        rangesMeet(Body, Loop.TestedLoops))
      Loop = {.IsScalar = true, .Dividing = Loop.Dividing};
    // The source keeps its scalars in registers.
    for (Features::ReferenceGroup &S : Result.back().Groups)
      S.IsFleeting |= S.IsScratch;
  }
  return Result;
}

double splittingCycles(std::span<const int64_t> Divisors) {
  // Timed on a stencil under collapse(3), with each kind of extent.
  constexpr double ShiftCycles = 1.5, MultiplyCycles = 3;
  double Cycles = 0;
  for (uint64_t Divisor : Divisors)
    Cycles += !Divisor                       ? IntegerDivideCycles
              : std::has_single_bit(Divisor) ? ShiftCycles
                                             : MultiplyCycles;
  return Cycles;
}

double sourceCycles(const Features &Body, const Machine &Hw, double Enough) {
  constexpr double LibraryCycles = 12;
  double Unseen = Body.iterations() * (Body.ByLlvm.Gathers * Hw.GatherPenalty +
                                       Body.ByLlvm.Dividing +
                                       Body.ByLlvm.IsByLibrary * LibraryCycles);
  double Cycles = bestCycles(Body, Hw, Enough);
  // Gathers wait for one line after another. On Zen 5, that makes rows from
  // memory 2.5 to 3 times as slow as with loads.
  constexpr double GatheredTraffic = 1.5;
  if (Body.ByLlvm.Gathers * Hw.GatherPenalty > 0 && Enough > 0)
    Unseen += GatheredTraffic *
              std::sqrt(std::max(
                  Cycles * Cycles - std::pow(bestCycles(Body, Hw, 0), 2), 0.0));
  return Unseen + Cycles;
}

} // namespace facet
