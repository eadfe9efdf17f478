#include "emit/Emit.h"

#include "emit/Errno.h"
#include "emit/Threads.h"
#include "emit/Tile.h"
#include "support/Refusal.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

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
        emit(Child, Inner);
    };
    if (N.Kind == Node::Tile) {
      emitTile(F, N);
    } else if (N.Kind == Node::Sequence) {
      Children();
    } else if (N.Loop.isOnThreads()) {
      Teams.push_back(emitSharedLoop(F, Memory, N, MostThreads, Children));
    } else {
      Frame::Span S =
          F.spanOf(N.Loop, rangesOf(N.Parts, N.Loop.Position, F.P.M.Context));
      F.ifThen(S.IsLive, [&] {
        F.repeat(N.Loop.Var, S.First, S.Last, strideOf(N.Loop), [&] {
          if (Pipeline)
            Pipeline->advance(F.valueOf(N.Loop.last()), Children);
          else
            Children();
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
};

/// To a debugger or a profiler, the source's function is inlined into this one.
void describeForDebugger(Function &Fast, const Function &Source,
                         const DebugLoc &Place) {
  DISubprogram *Original = Source.getSubprogram();
  if (!Original) {
    for (Instruction &I : instructions(Fast))
      I.setDebugLoc({});
    return;
  }
  LLVMContext &Context = Fast.getContext();
  unsigned Line = Place ? Place.getLine() : Original->getLine();
  DIBuilder Builder(*Fast.getParent(), false, Original->getUnit());
  DISubprogram *Own = Builder.createFunction(
      Original->getUnit(), Fast.getName(), Fast.getName(), Original->getFile(),
      Line, Builder.createSubroutineType(Builder.getOrCreateTypeArray({})),
      Line, DINode::FlagArtificial,
      DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized |
          DISubprogram::SPFlagLocalToUnit);
  Fast.setSubprogram(Own);
  Builder.finalizeSubprogram(Own);
  DILocation *Call = DILocation::getDistinct(Context, Line, 0, Own);
  DenseMap<const MDNode *, MDNode *> Cache;
  for (Instruction &I : instructions(Fast)) {
    DebugLoc At = I.getDebugLoc() ? I.getDebugLoc() : Place;
    I.setDebugLoc(At ? DILocation::get(
                           Context, At.getLine(), At.getCol(), At.getScope(),
                           DebugLoc::appendInlinedAt(At, Call, Context, Cache))
                     : Call);
  }
}

} // namespace

FastVersion emit(Clone &C, const Plan &P, const SideTable &Table,
                 const Machine &Hw, const Options &Opts,
                 const DebugLoc &Place) {
  Function &Fn = C.function();
  BasicBlock *Start = BasicBlock::Create(Fn.getContext(), "guard", &Fn);
  Frame F(C, P, Table, Hw, Start);
  IRBuilder<> &B = F.B;
  FastVersion Result;
  Guard G(F, C.fail(), Opts.Trace ? &Result.Detours : nullptr);
  Result.IsLarge = emitSizeTest(F, G);
  if (any_of(P.M.Statements, [](const Statement &S) { return S.setsErrno(); }))
    F.Errno = errnoAddress(F);
  emitAssumptions(F, G, Opts.ScratchLimit);
  Value *MostThreads =
      usesThreads(P.Root)
          ? B.CreateZExt(F.callLibrary("omp_get_max_threads", B.getInt32Ty()),
                         B.getInt64Ty())
          : B.getInt64(1);
  G.blame("it needs more scratch memory than --facet-scratch-limit allows");
  Scratch Memory(F, G, MostThreads, Opts.ScratchLimit);
  LoopEmitter Loops(F, Memory, MostThreads);
  trackingFailures(F, [&] { Loops.emit(P.Root); });
  Memory.release();
  B.CreateRet(B.getTrue());

  // The old body has served as the pattern for the operations.
  C.preambleEnd()->setSuccessor(0, Start);
  EliminateUnreachableBlocks(Fn);
  DominatorTree Dominators(Fn);
  PromoteMemToReg(F.Variables, Dominators);
  Fn.addFnAttr("facet-done");
  Fn.addFnAttr("min-legal-vector-width", std::to_string(Hw.VectorBits));
  Fn.addFnAttr("prefer-vector-width", std::to_string(Hw.VectorBits));
  describeForDebugger(Fn, C.original(), Place);
  for (Function *Part : C.Outlined) {
    Part->addFnAttr("facet-done");
    describeForDebugger(*Part, C.original(), Place);
  }
  std::string Fault;
  raw_string_ostream Faults(Fault);
  if (verifyFunction(Fn, &Faults))
    throw Refusal{Why::Bug, Fault.substr(0, Fault.find('\n'))};

  SmallVector<Function *> Functions{&Fn};
  for (const TeamCode &Team : Loops.Teams)
    if (!Team.Blocks.empty())
      Functions.push_back(outline(Team));
  for (Function *Each : Functions) {
    C.analyses().clear(*Each, Each->getName());
    EarlyCSEPass().run(*Each, C.analyses());
    C.analyses().clear(*Each, Each->getName());
  }
  return Result;
}

} // namespace facet
