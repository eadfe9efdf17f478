#include "emit/Emit.h"

#include "emit/Draft.h"
#include "emit/Errno.h"
#include "emit/Finish.h"
#include "emit/FrameSize.h"
#include "emit/Gates.h"
#include "emit/Libm.h"
#include "emit/Memory.h"
#include "emit/Race.h"
#include "emit/Runtime.h"
#include "emit/Threads.h"
#include "emit/Tile.h"
#include "support/Refusal.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace facet {
namespace {

bool usesThreads(const Node &N) {
  return N.Loop.isOnThreads() || any_of(N.Children, usesThreads);
}

class LoopEmitter {
public:
  LoopEmitter(Frame &F, Scratch &Memory, Value *MostThreads)
      : F(F), Memory(Memory), MostThreads(MostThreads) {}

  /// In a pipeline, the node is the loop along which the stage advances.
  void emit(const Node &N, Stage *Pipeline = nullptr) {
    Value *Free = F.Scratch;
    for (const Buffer &Each : N.Buffers)
      Memory.open(Each);
    auto Children = [&](Stage *Inner = nullptr) {
      for (const Node &Child : N.Children)
        if (Child.movesCopy() && !N.Buffers[0].isTransposed())
          F.ifThen(Memory.isMade(N.Buffers[0]), [&] { emit(Child); });
        else
          emit(Child, Inner);
    };
    if (N.Kind == Node::Tile) {
      emitTile(F, N);
    } else if (N.Kind == Node::Sequence) {
      Children();
    } else if (N.Loop.isOnThreads()) {
      Teams.push_back(emitSharedLoop(F, Memory, N, MostThreads, Children));
    } else {
      // After an alarm, the rest is not worth doing.
      bool IsOutermost = !IsInLoop;
      SaveAndRestore Inside(IsInLoop, true);
      Frame::Span S =
          F.spanOf(N.Loop, rangesOf(N.Parts, N.Loop.Position, F.P.M.Context));
      F.ifThen(S.IsLive, [&] {
        F.repeat(N.Loop.Var, S.First, S.Last, strideOf(N.Loop), [&] {
          if (Pipeline)
            Pipeline->advance(F.valueOf(N.Loop.last()), Children);
          else
            F.ifThen(IsOutermost && F.Alarm ? isQuiet(F) : F.B.getTrue(),
                     [&] { Children(); });
        });
      });
    }
    F.Scratch = Free;
  }

  std::vector<TeamCode> Teams;

private:
  Frame &F;
  Scratch &Memory;
  Value *MostThreads;
  bool IsInLoop = false;
};

/// The region's own local arrays that the plan still keeps on the caller's
/// stack. The source lets them share slots, which a new order cannot.
std::vector<AllocaInst *> localsInMemory(const Clone &C, const Plan &P,
                                         const SideTable &Table) {
  constexpr uint64_t MostBytes = 16 << 10;
  SetVector<AllocaInst *> Locals;
  for (const Statement &S : P.M.Statements)
    for (const ExprRef &E : S.accesses())
      if (const Array &A = P.M.Arrays[E->Id]; !A.isScratch()) {
        // Where the object is unknown, it may be any of them.
        Value *Base = C.originalOf(getUnderlyingObject(Table.Inputs[A.Base]));
        Value *Object =
            Base && A.Tables.empty() ? getUnderlyingObject(Base) : nullptr;
        for (AllocaInst *Local : C.Scoped)
          if (Object == Local || (A.Kind == Array::Memory &&
                                  !(Object && (isIdentifiedObject(Object) ||
                                               isa<Argument>(Object))) &&
                                  PointerMayBeCaptured(Local, true)))
            Locals.insert(Local);
      }
  uint64_t Bytes = 0;
  for (AllocaInst *Local : Locals)
    Bytes += Local->getAllocationSize(Local->getDataLayout())
                 .value_or(TypeSize::getZero());
  if (Bytes > MostBytes)
    throw Refusal{
        Why::TooLarge,
        "more than 16 KiB of local arrays that must stay on the stack"};
  if (std::optional<uint64_t> Limit = frameLimitOf(C.original());
      Limit && Bytes)
    throw Refusal{Why::LargeFrame, std::to_string(*Limit)};
  return {Locals.begin(), Locals.end()};
}

/// The nest has changed no memory, so the original can still run.
void requireSureResults(Frame &F, Guard &G) {
  G.blame("a minimum or maximum was zero, whose sign only the original knows");
  for (unsigned N : F.Table.UnsureZeros) {
    Type *Word =
        F.B.getIntNTy(F.C.results()[N]->getType()->getPrimitiveSizeInBits());
    Value *Bits = F.B.CreateAlignedLoad(
        Word, F.function().getArg(F.C.arguments().size() + N), Align(1));
    G.require(F.B.CreateIsNotNull(F.B.CreateShl(Bits, 1)));
  }
  G.branch();
}

} // namespace

FastVersion emit(Clone &C, const Plan &P, const SideTable &Table,
                 const Machine &Hw, const Options &Opts,
                 const DebugLoc &Place) {
  Function &Fn = C.function();
  nameForLevel(C, Hw);
  BasicBlock *Start = BasicBlock::Create(Fn.getContext(), "guard", &Fn);
  Frame F(C, P, Table, Hw, Start);
  IRBuilder<> &B = F.B;
  FastVersion Result{.Unscoped = localsInMemory(C, P, Table)};
  Guard G(F, C.fail(), Opts.Trace ? &Result.Detours : nullptr);
  admitCall(F, G, Result);
  if (any_of(P.M.Statements, [](const Statement &S) { return S.setsErrno(); }))
    F.Errno = errnoAddress(F.B);
  std::optional<Draft> Copies;
  if (P.M.hasAlarms())
    Result.State.push_back(Copies.emplace(F, G).history());
  std::map<ArrayId, Limits> Spans = emitAssumptions(F, G, Opts.ScratchLimit);
  Value *DraftBytes = Copies ? Copies->measure(Spans) : B.getInt64(0);
  identifyLibm(F, G);
  Value *MostThreads =
      usesThreads(P.Root)
          ? B.CreateZExt(callRuntime(B, "team.size", B.getInt32Ty()),
                         B.getInt64Ty())
          : B.getInt64(1);
  G.blame("it needs more scratch memory than --facet-scratch-limit allows");
  Scratch Memory(F, G, MostThreads, DraftBytes, Opts.ScratchLimit);
  if (P.Race)
    startRace(F);
  if (any_of(P.M.Statements, std::mem_fn(&Statement::usesReciprocals)))
    F.IsUsualMode = F.isUsualMode();
  if (Copies)
    Copies->open(Memory.shared());
  LoopEmitter Loops(F, Memory, MostThreads);
  trackingFailures(F, [&] { Loops.emit(P.Root); });
  if (Copies)
    Copies->close([&] { Memory.release(); });
  else
    Memory.release();
  requireSureResults(F, G);
  B.CreateRet(B.getTrue());

  finishVersion(F, C, *Start, Loops.Teams, Place, Result);
  return Result;
}

} // namespace facet
