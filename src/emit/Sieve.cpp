// A running maximum, or a sum over the pairs within a cut-off, is a chain that
// cannot be regrouped. But most of its iterations do nothing. So vectors try
// the tests of a block of iterations, and the chain runs only those that pass:
//
//   for i: if (d[i] < r) s += f(d[i])
//     =>   for I by 32: for each i in I with d[i] < r: s += f(d[i])
//
// If the tests read what the chain writes, they hold only up to the first that
// passes, and the chain runs from there to the end of the block.

#include "emit/Sieve.h"

#include "emit/Iteration.h"
#include "plan/Sieved.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace facet {
namespace {

constexpr Symbol Block{Symbol::Var, (1 << 20) + 1};

unsigned vectorLengthOf(const RegisterTile &T, const Machine &Hw) {
  // A block's lanes must fit the bits of a word.
  unsigned Widest = 32;
  for (const RegisterTile::Member &M : T.Body)
    forEachNode({M.Target, M.Value}, [&](const ExprRef &E) {
      Widest = std::max(Widest, E->Type.Bits);
    });
  return Hw.VectorBits / Widest;
}

/// One block of the tile's loop, in lanes.
Node inLanes(Node Tile, unsigned Length) {
  RegisterTile &T = Tile.Registers;
  Loop Chain = T.Loops[0];
  T.Loops.clear();
  T.Lanes = {Chain.Position, Block, Length * VectorsInSieve};
  T.VectorLength = Length;
  for (RegisterTile::Member &M : T.Body)
    for (Poly &Counter : M.Counters)
      Counter =
          Counter.substitute(Chain.Var, Poly(Block) + Symbol{Symbol::Lane});
  return Tile;
}

/// One bit for each lane whose tests pass.
Value *passingLanes(Frame &F, const Node &Trial, const Triggers &Tests) {
  TileShape Shape = shapeOf(Trial, F.P.M);
  Points At(F, Trial, Shape, Version::Full);
  Cells Registers(At);
  Value *Lanes = concatenateVectors(F.B, emitTriggers(At, Registers, Tests));
  return F.B.CreateZExt(
      F.B.CreateBitCast(Lanes, F.B.getIntNTy(Trial.Registers.lanes())),
      F.B.getInt64Ty());
}

} // namespace

void sieve(Frame &F, const Node &Tile, Value *First, Value *Last,
           function_ref<void(Value *, Value *)> Run) {
  std::optional<Triggers> Tests = sieveOf(Tile.Registers, F.P);
  if (!Tests)
    return Run(First, Last);
  IRBuilder<> &B = F.B;
  Node Trial = inLanes(Tile, vectorLengthOf(Tile.Registers, F.Hw));
  unsigned Count = Trial.Registers.lanes();
  F.repeat(Block, First, Last, Count, [&] {
    Value *Start = F.valueOf(Poly(Block)),
          *End = B.CreateAdd(Start, B.getInt64(Count - 1));
    // A block that is cut short runs whole.
    Value *IsShort = B.CreateICmpSGT(End, Last);
    AllocaInst *Left = F.variable(B.getInt64(1));
    F.ifThen(B.CreateNot(IsShort),
             [&] { B.CreateStore(passingLanes(F, Trial, *Tests), Left); });
    Value *RunsOn =
        Tests->FollowState
            ? B.getTrue()
            : B.CreateOr(IsShort, B.CreateICmpUGT(
                                      B.CreateUnaryIntrinsic(
                                          Intrinsic::ctpop,
                                          B.CreateLoad(B.getInt64Ty(), Left)),
                                      B.getInt64(Count / 4)));
    BasicBlock *Again = F.newBlock();
    B.CreateBr(Again);
    B.SetInsertPoint(Again);
    Value *Lanes = B.CreateLoad(B.getInt64Ty(), Left);
    BasicBlock *Work = F.newBlock(), *Done = F.newBlock();
    B.CreateCondBr(B.CreateIsNotNull(Lanes), Work, Done);
    B.SetInsertPoint(Work);
    Value *Next = B.CreateAdd(
        Start, B.CreateBinaryIntrinsic(Intrinsic::cttz, Lanes, B.getTrue()));
    B.CreateStore(
        B.CreateSelect(RunsOn, B.getInt64(0),
                       B.CreateAnd(Lanes, B.CreateSub(Lanes, B.getInt64(1)))),
        Left);
    Run(Next, B.CreateSelect(RunsOn, F.min(End, Last), Next));
    B.CreateBr(Again);
    B.SetInsertPoint(Done);
  });
}

} // namespace facet
