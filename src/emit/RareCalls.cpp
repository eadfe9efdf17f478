// A product of complex numbers calls the library if it gives NaNs. A tile that
// only sums leaves those calls out. If it turns out to have needed one, it
// stores nothing, and runs again point by point.
//
// Meanwhile the NaNs flow on. That raises nothing new as long as they meet only
// arithmetic, and no choice turns them into a number.

#include "emit/RareCalls.h"

#include "emit/Iteration.h"

using namespace llvm;

namespace facet {
namespace {

/// Whether it is such a call, or a choice between one and the product in line.
bool isProductsOwn(const Expr &E) {
  return E.IsRare || (E.Chooses && any_of(E.Operands, [](const ExprRef &X) {
                        return isProductsOwn(*X);
                      }));
}

/// Whether an operation with some operands that may be such NaNs, or tests of
/// them, raises nothing and gives one too.
bool passesNaNs(const Expr &E, const Instruction &Pattern,
                const std::set<ExprRef> &Tainted) {
  if (const auto *Test = dyn_cast<FCmpInst>(&Pattern))
    return Test->getPredicate() == CmpInst::FCMP_UNO ||
           Test->getPredicate() == CmpInst::FCMP_ORD;
  if (E.Type.Bits == 1 ||
      isa<UnaryOperator, ExtractValueInst, ExtractElementInst, FPExtInst>(
          Pattern))
    return true;
  if (isa<SelectInst>(Pattern))
    return !Tainted.contains(E.Operands[0]) ||
           (Tainted.contains(E.Operands[1]) && Tainted.contains(E.Operands[2]));
  return E.Type.Kind == ValueType::Float && !E.Chooses &&
         E.Class >= OpClass::Add;
}

} // namespace

bool mayDeferRareCalls(const Frame &F, const RegisterTile &T) {
  bool HasAny = false, IsSafe = !T.Loops.empty() && !T.IsWavefront;
  std::set<ArrayId> Written;
  for (const RegisterTile::Member &M : T.Body)
    Written.insert(M.Target->Id);
  std::set<ExprRef> Tainted;
  for (const RegisterTile::Member &M : T.Body) {
    IsSafe &= !sharedGateOf(T, M, F.Table);
    forEachNode({M.Target, M.Value}, [&](const ExprRef &E) {
      HasAny |= E->IsRare;
      IsSafe &=
          !E->SetsErrno && !E->IsAlarm &&
          (E->Kind == Expr::Cell ? E->isPlainCell()
                                 : E->IsRare || E->Class < OpClass::Divide);
      bool Follows = any_of(
          E->Operands, [&](const ExprRef &X) { return Tainted.contains(X); });
      if (E->Kind == Expr::Op && !isProductsOwn(*E))
        IsSafe &=
            !Tainted.contains(E->When) &&
            (!Follows || passesNaNs(*E, *F.Table.Operations[E->Id], Tainted));
      if (Follows || E->IsRare ||
          (E->Kind == Expr::Cell && Written.contains(E->Id)))
        Tainted.insert(E);
    });
  }
  return HasAny && IsSafe;
}

} // namespace facet
