// A branch round each copy slows a product by a third, though it is nearly
// always taken. But behind a shut gate one factor is zero:
//
//   for k: if (t[k] != 0) c += t[k] * b[k]   =>   for k: c += t[k] * b[k]
//
// Such a term is a zero or a NaN. A zero can change only the sign of a sum that
// is zero, and no later term that is not zero keeps that sign. A NaN stays. So
// if no sum ends as zero or NaN, all have the source's bits, and no further
// flag was raised. Otherwise the tile stores nothing, puts the flags back, and
// runs again with its branches. Traps and flushing to zero rule the try out.

#include "emit/Ungated.h"

#include "emit/Draft.h"
#include "emit/Iteration.h"
#include "emit/Runtime.h"
#include "runtime/Draft.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// A node of the model's statement, and what it has become in the tile. There
/// it may be a packed cell.
struct Twin {
  const ExprRef &Source, &Own;

  Twin operator[](unsigned N) const {
    return {Source->Operands[N], Own->Operands[N]};
  }
};

bool anyNode(const ExprRef &Root, function_ref<bool(const Expr &)> Holds) {
  bool Found = false;
  forEachNode({Root}, [&](const ExprRef &E) { Found |= Holds(*E); });
  return Found;
}

/// The sign of a sum that is zero must reach nothing but that sum.
bool readsSums(const ExprRef &Root, const RegisterTile::Member &M,
               const TileShape &Shape) {
  return anyNode(Root, [&](const Expr &E) {
    return E.Kind == Expr::Cell && Shape.Written.contains(familyOf(E, M));
  });
}

class SumMatcher {
public:
  SumMatcher(const Frame &F, const Statement &S, const RegisterTile::Member &M,
             const TileShape &Shape, Ungated &Found)
      : F(F), S(S), M(M), Shape(Shape), Found(Found) {}

  bool matches() {
    Twin Root{S.Value, M.Value};
    Found.insert(M.Target.get());
    Gate = S.Target->When;
    if (Gate)
      return keepsSum(Root);
    Gate = S.Value->Operands.at(0);
    Found.insert(M.Value.get());
    return M.Value->Kind == Expr::Op && keepsSum(Root[1]);
  }

private:
  Instruction *patternOf(const Expr &E) const {
    return E.Kind == Expr::Op ? F.Table.Operations[E.Id] : nullptr;
  }

  /// Its opcode, if it may run ungated; FMulAdd for a multiply-add.
  static constexpr unsigned FMulAdd = Instruction::Call;
  unsigned ungate(Twin T) {
    Instruction *Op = patternOf(*T.Own);
    if (!Op || !isa<FPMathOperator>(Op) || Op->hasNoNaNs() || Op->hasNoInfs() ||
        (T.Source->When && !isSameTree(T.Source->When, Gate)) ||
        (isa<CallInst>(Op) && !match(Op, m_Intrinsic<Intrinsic::fmuladd>())))
      return 0;
    Found.insert(T.Own.get());
    return Op->getOpcode();
  }

  /// Whether it is zero while the gate is shut.
  bool isZero(const ExprRef &E) const {
    auto IsConstantZero = [&](const ExprRef &X) {
      return X->Kind == Expr::Input &&
             match(F.Table.Inputs[X->Id], m_AnyZeroFP());
    };
    if (isa_and_present<UnaryOperator>(patternOf(*E)))
      return !E->When && isZero(E->Operands[0]);
    if (isa_and_present<SelectInst>(patternOf(*E)) && !E->When &&
        isSameTree(E->Operands[0], Gate))
      return IsConstantZero(E->Operands[2]);
    auto *Test = dyn_cast_or_null<FCmpInst>(patternOf(*Gate));
    return Test && Test->getPredicate() == CmpInst::FCMP_UNE && !Gate->When &&
           isSameTree(Gate->Operands[0], E) &&
           IsConstantZero(Gate->Operands[1]);
  }

  bool hasZeroFactor(Twin Product) const {
    return !readsSums(Product[0].Own, M, Shape) &&
           !readsSums(Product[1].Own, M, Shape) &&
           any_of(seq(2U), [&](unsigned N) {
             // A predicate would make the other a NaN, and each try fail.
             return isZero(Product[N].Source) &&
                    !anyNode(Product[1 - N].Own,
                             [](const Expr &E) { return E.When != nullptr; });
           });
  }

  /// Whether it is zero or NaN while the gate is shut.
  bool vanishes(Twin T) {
    switch (ungate(T)) {
    case Instruction::FMul:
      return hasZeroFactor(T);
    case FMulAdd:
      return hasZeroFactor(T) && vanishes(T[2]);
    case Instruction::FNeg:
      return vanishes(T[0]);
    case Instruction::FAdd:
    case Instruction::FSub:
      return vanishes(T[0]) && vanishes(T[1]);
    default:
      return false;
    }
  }

  bool isSum(const Expr &E) const {
    return E.isPlainCell() && E.Id == M.Target->Id &&
           E.Subscripts == M.Target->Subscripts;
  }

  /// Whether it is the target's old value plus terms that vanish.
  bool keepsSum(Twin T) {
    if (isSum(*T.Own))
      return true;
    switch (ungate(T)) {
    case FMulAdd:
      return hasZeroFactor(T) && keepsSum(T[2]);
    case Instruction::FAdd:
      if (readsSums(T[1].Own, M, Shape))
        return vanishes(T[0]) && keepsSum(T[1]);
      [[fallthrough]];
    case Instruction::FSub:
      return keepsSum(T[0]) && vanishes(T[1]);
    default:
      return false;
    }
  }

  const Frame &F;
  const Statement &S;
  const RegisterTile::Member &M;
  const TileShape &Shape;
  Ungated &Found;
  ExprRef Gate;
};

} // namespace

Ungated findUngated(const Frame &F, const Node &Tile, const TileShape &Shape) {
  const RegisterTile &T = Tile.Registers;
  if (T.Loops.size() != 1 || !T.Copies || Tile.Fills)
    return {};
  Symbol Step = T.Loops[0].Var;
  Ungated Found;
  for (auto [X, M] : zip(Tile.Parts, T.Body)) {
    auto Moves = [&](const Expr &E) {
      return any_of(E.Subscripts,
                    [&](const Poly &P) { return P.at(M.Counters).has(Step); });
    };
    ExprRef Gate = sharedGateOf(T, M, F.Table);
    bool IsHeld = (M.Target->isPlainCell() ||
                   Shape.HeldTargets.contains(M.Target.get())) &&
                  Shape.Uncached.empty() &&
                  !F.P.InRegisters.contains(M.Target->Id);
    if (!anyNode(Gate, Moves) || readsSums(Gate, M, Shape) || !IsHeld ||
        Moves(*M.Target) ||
        !SumMatcher(F, F.P.M.Statements[X.Stmt], M, Shape, Found).matches())
      return {};
  }
  return Found;
}

Value *tryUngated(Frame &F, Value *IsWanted, function_ref<Value *()> Run) {
  IRBuilder<> &B = F.B;
  if (!F.UngatedHistory)
    F.UngatedHistory = addHistory(F);
  AllocaInst *IsLeft = F.variable(B.getTrue());
  F.ifThen(IsWanted, [&] {
    AllocaInst *State =
        F.stackSlot(ArrayType::get(B.getInt8Ty(), draft::StateBytes));
    // With this, each thread gets a slot of its own.
    B.CreateLifetimeStart(State);
    Value *Goes = callRuntime(B, "draft.exact", B.getInt32Ty(),
                              {F.UngatedHistory, State});
    F.ifThen(B.CreateIsNotNull(Goes), [&] {
      Value *IsDropped = Run();
      B.CreateStore(IsDropped, IsLeft);
      callRuntime(
          B, "draft.end", B.getVoidTy(),
          {F.UngatedHistory, State, B.CreateZExt(IsDropped, B.getInt32Ty())});
    });
    B.CreateLifetimeEnd(State);
  });
  return B.CreateLoad(B.getInt1Ty(), IsLeft);
}

} // namespace facet
