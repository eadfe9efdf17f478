// A tile has a full version, without masks, and a partial one. Each constraint
// is affine, so all points meet it if the worst corner does. That gives the
// stretch of the first loop in which the full version runs; the partial one
// takes what lies before and after, such as a triangle or the end of a row.
//
// Masked stores are slow on many CPUs, so a tile that streams along rows avoids
// them. If running a point twice does no harm, the last vector of a row
// overlaps the one before it, and the second the first so that the stores are
// aligned. Copies that are left over run one by one, in full
// vectors. So do those of a tile that unrolls its own loop: under a mask they
// would share no transposes, and only multiply the code.

#include "emit/Tile.h"

#include "emit/Iteration.h"
#include "emit/Prefetch.h"
#include "emit/RareCalls.h"
#include "emit/Sieve.h"
#include "emit/Ungated.h"
#include "plan/Sieved.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace facet {
namespace {

class TileEmitter {
public:
  TileEmitter(Frame &F, const Node &N)
      : F(F), B(F.B), N(N), T(N.Registers), Shape(shapeOf(N, F.P.M)) {}

  void emit() {
    Value *IsLive = B.getTrue();
    for (auto [L, Ranges] : zip(T.Loops, Shape.Ranges)) {
      Spans.push_back(F.spanOf(L, Ranges));
      IsLive = B.CreateAnd(Spans.back().IsLive, IsLive);
    }
    F.ifThen(IsLive, [&] {
      SaveAndRestore Earlier(F.IsUsualMode);
      if (any_of(N.Parts, [&](const Part &P) {
            return F.P.M.Statements[P.Stmt].usesReciprocals();
          }))
        F.IsUsualMode = F.isUsualModeByNow(F.IsUsualMode);
      dispatch();
    });
  }

private:
  /// Each constraint at its worst corner, if the members can all be full.
  std::optional<std::vector<Poly>> worstCorners() const {
    std::set<Poly> Corners;
    for (const Condition &C : Shape.Active) {
      if (!C.isConvex())
        return std::nullopt;
      for (Poly P : C.Cases[0]) {
        P -= std::abs(P.coefficient(Symbol{Symbol::Copy})) * Shape.Margin;
        for (auto [Offset, Count] :
             {std::pair(Symbol{Symbol::Lane}, T.lanes()),
              std::pair(Symbol{Symbol::Copy}, T.copies())})
          P = P.substitute(Offset, P.coefficient(Offset) < 0 ? Count - 1 : 0);
        if (any_of(drop_begin(T.Loops, !T.Loops.empty()),
                   [&](const Loop &L) { return P.has(L.Var); }))
          return std::nullopt;
        Corners.insert(P);
      }
    }
    return std::vector(Corners.begin(), Corners.end());
  }

  void dispatch() {
    Value *First = Spans.empty() ? nullptr : Spans[0].First;
    Value *Last = Spans.empty() ? nullptr : Spans[0].Last;
    std::optional<std::vector<Poly>> Corners = worstCorners();
    if (!Corners) {
      runPartial(First, Last);
      return;
    }
    std::vector<Poly> Steady;
    Value *FullFirst = First, *FullLast = Last;
    for (const Poly &P : *Corners) {
      int64_t Factor = First ? P.coefficient(T.Loops[0].Var) : 0;
      if (!Factor) {
        Steady.push_back(P);
        continue;
      }
      Value *Limit = F.floorDivide(F.valueOf(P.substitute(T.Loops[0].Var, 0)),
                                   std::abs(Factor));
      if (Factor > 0)
        FullFirst = F.max(FullFirst, B.CreateNeg(Limit));
      else
        FullLast = F.min(FullLast, Limit);
    }
    Value *CanBeFull = F.holds(Steady);
    if (Steady.size() == Corners->size()) {
      F.ifThen(
          CanBeFull,
          [&] {
            sieve(F, N, First, Last,
                  [&](Value *From, Value *To) { runFull(From, To); });
          },
          [&] { runPartial(First, Last); });
      return;
    }

    AllocaInst *Next = F.variable(First);
    BasicBlock *Again = F.newBlock("stretch");
    B.CreateBr(Again);
    B.SetInsertPoint(Again);
    Value *Start = B.CreateLoad(B.getInt64Ty(), Next);
    if (isStreaming() && isRepeatable()) {
      Value *EndsRow = B.CreateAnd(
          {CanBeFull, mayRepeatNow(), B.CreateICmpSLE(FullFirst, FullLast),
           B.CreateICmpSLT(Last,
                           B.CreateAdd(FullLast, B.getInt64(T.lanes())))});
      Start = B.CreateSelect(EndsRow, F.min(Start, FullLast), Start);
    }
    Value *IsEarly = B.CreateICmpSLT(Start, FullFirst);
    F.ifThen(
        B.CreateAnd({CanBeFull, B.CreateNot(IsEarly),
                     B.CreateICmpSLE(Start, FullLast)}),
        [&] {
          Value *Ahead = stepsToBoundary(Start, FullLast);
          Value *IsOff = B.CreateIsNotNull(Ahead);
          Value *After =
              run(Version::Full, Start, B.CreateSelect(IsOff, Start, FullLast));
          B.CreateStore(B.CreateSelect(IsOff, B.CreateAdd(Start, Ahead), After),
                        Next);
        },
        [&] {
          Value *End = B.CreateSelect(
              B.CreateAnd(CanBeFull, IsEarly),
              F.min(Last, B.CreateSub(FullFirst, B.getInt64(1))), Last);
          F.ifThen(
              goesCopyByCopy(CanBeFull, Start, End),
              [&] { B.CreateStore(runCopyByCopy(Start, End), Next); },
              [&] { B.CreateStore(runPartial(Start, End), Next); });
        });
    BasicBlock *Done = F.newBlock();
    B.CreateCondBr(B.CreateICmpSLE(B.CreateLoad(B.getInt64Ty(), Next), Last),
                   Again, Done);
    B.SetInsertPoint(Done);
  }

  /// Whether it streams along the lanes, and fills no packed buffer.
  bool isStreaming() const {
    return streamsAlongLanes(T) &&
           F.P.M.Arrays[T.Body[0].Target->Id].Kind != Array::Packed;
  }

  /// Whether its copies share nothing but the one cell that each lane adds to.
  bool onlyAccumulates() const {
    const RegisterTile::Member &M = T.Body[0];
    Statement S{.Target = M.Target, .Value = M.Value};
    return T.Body.size() == 1 && M.Target->isPlainCell() &&
           !F.P.InRegisters.contains(M.Target->Id) &&
           all_of(S.reads(), [&](const ExprRef &E) {
             return E->Id != M.Target->Id ||
                    E->Subscripts == M.Target->Subscripts;
           });
  }

  /// No prefetcher follows a row of masked loads, so even where masks are cheap
  /// they serve only its end. The copies of a sum may be all there are.
  Value *goesCopyByCopy(Value *CanBeFull, Value *First, Value *Last) {
    if (!isStreaming() || !T.Copies)
      return B.getFalse();
    if (T.AreCopiesIndependent)
      return B.getInt1(!hasCheapMasks());
    constexpr unsigned LeastIterations = 4;
    if (!onlyAccumulates())
      return B.getFalse();
    return B.CreateLogicalAnd(
        B.CreateNot(CanBeFull),
        B.CreateICmpSGE(B.CreateSub(Last, First),
                        B.getInt64(LeastIterations * T.lanes())));
  }

  /// How far the next iteration should lie ahead for its stores to be aligned;
  /// 0 if they are already, or if the row is too short to repay the overlap.
  Value *stepsToBoundary(Value *Start, Value *Last) {
    constexpr unsigned LeastIterations = 8;
    const RegisterTile::Member &M = T.Body.back();
    const Frame::Storage &Where = F.Arrays[M.Target->Id];
    if (!isStreaming() || !isRepeatable() || !M.Target->isPlainCell() ||
        !Where.Base || !F.P.M.Arrays[M.Target->Id].Tables.empty())
      return B.getInt64(0);
    Poly Offset;
    for (auto [Subscript, Stride] : zip(M.Target->Subscripts, Where.Strides))
      Offset += Subscript.at(M.Counters) * Stride;
    int64_t Bytes = M.Target->Type.bytes();
    if (Offset.factorOf({Symbol::Lane}) != Poly(Bytes))
      return B.getInt64(0);
    Offset = Offset.substitute([&](Symbol S) -> Poly {
      return S == T.Loops[0].Var                                ? F.name(Start)
             : S.Kind == Symbol::Lane || S.Kind == Symbol::Copy ? Poly()
                                                                : S;
    });
    Value *Address = B.CreateAdd(B.CreatePtrToInt(Where.Base, B.getInt64Ty()),
                                 F.valueOf(Offset));
    Value *Past =
        B.CreateAnd(B.CreateLShr(Address, Log2_64(Bytes)), T.VectorLength - 1);
    return B.CreateSelect(
        B.CreateAnd({B.CreateIsNotNull(Past), mayRepeatNow(),
                     B.CreateICmpSGE(B.CreateSub(Last, Start),
                                     B.getInt64(LeastIterations * T.lanes()))}),
        B.CreateSub(B.getInt64(T.lanes()), Past), B.getInt64(0));
  }

  bool hasCheapMasks() const {
    return partialVersion() == Version::Masked && F.Hw.hasCheapMasks();
  }

  bool isRepeatable() const {
    return all_of(T.Body, [&](const RegisterTile::Member &Own) {
      Statement S{.Target = Own.Target, .Value = Own.Value};
      return !S.hasEffects() && !S.setsErrno() &&
             none_of(S.reads(), [&](const ExprRef &E) {
               return !F.P.InRegisters.contains(E->Id) &&
                      any_of(T.Body, [&](const RegisterTile::Member &M) {
                        return M.Target->Id == E->Id;
                      });
             });
    });
  }

  Value *mayRepeatNow() const {
    return F.IsInPlace ? B.CreateNot(F.IsInPlace) : B.getTrue();
  }

  Value *runCopyByCopy(Value *First, Value *Last) {
    constexpr Symbol Which{Symbol::Var, 1 << 20};
    Node One = N;
    One.Registers.Copies.reset();
    Poly Here = T.Copies->First + Which, From = F.name(First),
         To = F.name(Last);
    for (auto [X, Member] : zip(One.Parts, One.Registers.Body)) {
      X.Domain =
          between(between(X.Domain, Here, T.Copies->Position.at(X.Stmt), Here),
                  From, T.Lanes->Position.at(X.Stmt), To);
      for (Poly &Counter : Member.Counters)
        Counter = Counter.substitute(Symbol{Symbol::Copy}, Which);
    }
    F.repeat(Which, B.getInt64(0), B.getInt64(T.copies() - 1), 1,
             [&] { emitTile(F, One); });
    return B.CreateAdd(Last, B.getInt64(1));
  }

  Value *runPartial(Value *First, Value *Last) {
    if (!T.Lanes || !T.Copies || T.IsWavefront || T.Loops.size() != 1 ||
        T.Loops[0].Anchor || T.Loops[0].first() != T.Copies->First)
      return run(partialVersion(), First, Last);
    Node Rolled = N;
    Rolled.Registers.Copies.reset();
    Rolled.Registers.Loops[0].Step = 1;
    Poly From = F.name(First), To = F.name(Last);
    for (auto [X, Member] : zip(Rolled.Parts, Rolled.Registers.Body)) {
      X.Domain = between(X.Domain, From, T.Copies->Position.at(X.Stmt), To);
      for (Poly &Counter : Member.Counters)
        Counter = Counter.substitute(Symbol{Symbol::Copy}, 0);
    }
    emitTile(F, Rolled);
    return B.CreateAdd(Last, B.getInt64(1));
  }

  /// Without masked accesses in hardware, the end of a row is cheaper point by
  /// point. An accumulation is not: its masks apply outside its loop.
  Version partialVersion() const {
    if (T.IsWavefront)
      return Version::Scalar;
    if (!T.Lanes || T.Loops.empty() ||
        T.Loops.back().Position != T.Lanes->Position ||
        F.P.M.Arrays[T.Body[0].Target->Id].Kind == Array::Packed)
      return Version::Masked;
    bool IsNative = true;
    for (const RegisterTile::Member &M : T.Body)
      for (const ExprRef &E :
           Statement{.Target = M.Target, .Value = M.Value}.accesses())
        IsNative &= F.Hw.canMask(E->Type.bytes());
    return IsNative ? Version::Masked : Version::Scalar;
  }

  void runFull(Value *First, Value *Last) {
    // Fewer would not repay saving the flags.
    constexpr int64_t LeastSteps = 24;
    Ungated Nodes = findUngated(F, N, Shape);
    if (Nodes.empty()) {
      run(Version::Full, First, Last);
      return;
    }
    auto Try = [&] {
      Points At(F, N, Shape, Version::Full);
      At.Ungated = Nodes;
      Cells Registers(At, First, Last);
      F.repeat(T.Loops[0].Var, First, Last, strideOf(T.Loops[0]),
               [&] { emitIteration(At, Registers); });
      Value *IsDropped = Registers.hasZeroOrNaN();
      F.ifThen(B.CreateNot(IsDropped), [&] { Registers.endLoops(); });
      return IsDropped;
    };
    Value *IsLong =
        B.CreateICmpSGE(B.CreateSub(Last, First), B.getInt64(LeastSteps));
    F.ifThen(tryUngated(F, IsLong, Try),
             [&] { run(Version::Full, First, Last); });
  }

  /// Runs a stretch of the first loop. Returns the value after its last, unless
  /// the masks are steady, in which case there is only one stretch.
  Value *run(Version Kind, Value *First, Value *Last) {
    if (std::optional<MainTest> Test =
            Kind == Version::Scalar ? std::nullopt : idleTestOf(T, F.P))
      return runBusyOrIdle(Kind, First, Last, *Test);
    Points At(F, N, Shape, Kind);
    Value *After = nullptr;
    if (Kind == Version::Masked && At.hasSteadyMasks()) {
      // Loads may assume that some point is active, so they go behind the test.
      F.ifThen(At.isAnyActive(), [&] {
        Points Inside(F, N, Shape, Kind);
        runLoops(Inside, First, Last);
      });
    } else {
      After = runLoops(At, First, Last);
    }
    return After;
  }

  /// Vectors do the work of their idle lanes too, and bring in the operands.
  /// But masks on a grid are mostly idle in whole stretches. So each iteration
  /// is a tile of its own, with a version for when the test fails in all lanes.
  Value *runBusyOrIdle(Version Kind, Value *First, Value *Last,
                       const MainTest &Test) {
    Node Once = N;
    Once.Registers.Loops.clear();
    TileEmitter Inner(F, Once);
    auto Run = [&](const MainTest *Failed) {
      Points At(F, Once, Inner.Shape, Kind);
      At.Failed = Failed;
      if (!Failed)
        prefetchMasked(At);
      Inner.runLoops(At, nullptr, nullptr);
    };
    return F.repeat(T.Loops[0].Var, First, Last, strideOf(T.Loops[0]), [&] {
      F.ifThen(Points(F, Once, Inner.Shape, Kind).isAnyActive(), [&] {
        Points At(F, Once, Inner.Shape, Kind);
        Cells Registers(At);
        F.ifThen(
            passesAnywhere(At, Registers, Test), [&] { Run(nullptr); },
            [&] { Run(&Test); });
      });
    });
  }

  void runPointByPoint(Points &At, Cells &Registers) {
    constexpr Symbol Lane{Symbol::Lane};
    Range Active{{}, {{0, 1}}, {{T.lanes() - 1, 1}}};
    for (const Poly &P :
         Shape.IsUniform ? Shape.Active[0].Cases[0] : std::vector<Poly>()) {
      int64_t Factor = P.coefficient(Lane);
      Poly Rest = P.substitute(Lane, 0);
      if (Factor > 0)
        Active.Lower.push_back({-Rest, Factor});
      else if (Factor < 0)
        Active.Upper.push_back({Rest, -Factor});
      else
        Active.Conditions.push_back(P);
    }
    F.repeat({Symbol::Copy}, B.getInt64(0), B.getInt64(T.copies() - 1), 1, [&] {
      Frame::Span S = F.spanOf(Active);
      F.ifThen(S.IsLive, [&] {
        F.repeat(Lane, S.First, S.Last, 1,
                 [&] { emitIteration(At, Registers); });
      });
    });
  }

  Value *runLoops(Points &At, Value *First, Value *Last) {
    Cells Registers(At, First, Last);
    if (At.Length > 1 && mayDeferRareCalls(F, T) && Registers.storesOnlyAtEnd())
      At.Missed = F.variable(At.widen(B.getFalse()));
    bool IsPlain = !T.Lanes && !T.Copies;
    auto Nest = [&](auto &Self, unsigned Level) -> Value * {
      if (Level < T.Loops.size()) {
        Value *End = F.repeat(
            T.Loops[Level].Var, Level ? Spans[Level].First : First,
            Level ? Spans[Level].Last : Last, strideOf(T.Loops[Level]),
            [&] { Self(Self, Level + 1); },
            IsPlain && Level + 1 == T.Loops.size());
        // Else the register allocator takes a loop of several blocks to be no
        // hotter than the fills, and spills its accumulators.
        constexpr unsigned Trips = 500;
        if (Registers.HasBranches && Level + 1 == T.Loops.size())
          B.GetInsertBlock()
              ->getSinglePredecessor()
              ->getTerminator()
              ->setMetadata(
                  LLVMContext::MD_prof,
                  MDBuilder(B.getContext()).createBranchWeights(Trips, 1));
        return End;
      }
      if (At.Kind == Version::Scalar)
        runPointByPoint(At, Registers);
      else
        emitIteration(At, Registers);
      if (At.Kind == Version::Full && isStreaming() && !T.IsWavefront)
        prefetchMasked(At);
      return nullptr;
    };
    Value *After = Nest(Nest, 0);
    if (At.Missed)
      F.ifThen(
          B.CreateOrReduce(
              B.CreateLoad(At.Missed->getAllocatedType(), At.Missed)),
          [&] { run(Version::Scalar, First, Last); },
          [&] { Registers.endLoops(); });
    else
      Registers.endLoops();
    return After;
  }

  Frame &F;
  IRBuilder<> &B;
  const Node &N;
  const RegisterTile &T;
  TileShape Shape;
  std::vector<Frame::Span> Spans;
};

} // namespace

void emitTile(Frame &F, const Node &Tile) { TileEmitter(F, Tile).emit(); }

} // namespace facet
