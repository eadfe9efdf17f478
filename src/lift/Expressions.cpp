#include "lift/Expressions.h"

#include "detect/Instructions.h"
#include "detect/Operations.h"
#include "lift/Edges.h"
#include "lift/Lockstep.h"

#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace facet {

ValueType typeOf(const Value *V, const Clone &C) {
  Type *T = V->getType();
  unsigned Bits = C.function().getDataLayout().getTypeSizeInBits(T);
  return {T->isPointerTy()   ? ValueType::Pointer
          : T->isIntegerTy() ? ValueType::Integer
                             : ValueType::Float,
          Bits};
}

/// Numbers the atoms of the node's subscripts from 0, as its operands.
void Expressions::bindAtoms(Expr &E) {
  std::vector<Symbol> Atoms;
  for (Poly &P : E.Subscripts)
    P = P.substitute([&](Symbol S) -> Poly {
      if (S.Kind != Symbol::Atom)
        return S;
      unsigned N = find(Atoms, S) - Atoms.begin();
      if (N == Atoms.size())
        Atoms.push_back(S);
      return Symbol{Symbol::Atom, N};
    });
  for (Symbol S : Atoms) {
    Symbolic::Atom A = L.Values.atom(S);
    ExprRef Value = of(A.Source);
    if (Value->Type.Bits < 64) {
      // The cast is only a pattern for the emitter, and never runs here.
      auto *Cast = CastInst::CreateIntegerCast(
          PoisonValue::get(A.Source->getType()),
          Type::getInt64Ty(A.Source->getContext()), A.IsSigned, "",
          Block.Source->getTerminator()->getIterator());
      Value = std::make_shared<Expr>(
          Expr{Expr::Op, typeOf(Cast, L.C), L.Table.operation(Cast), {Value}});
    }
    E.Operands.push_back(Value);
  }
}

ExprRef Expressions::rowOf(const Placement &Place) {
  Expr Row{
      .Kind = Expr::Cell, .Id = Place.Array, .Subscripts = Place.Subscripts};
  Row.Subscripts.resize(L.M.Arrays[Place.Array].tableRank());
  bindAtoms(Row);
  return std::make_shared<Expr>(std::move(Row));
}

ExprRef Expressions::scalar(ArrayId Id, const Value *Like) const {
  return makeCell(Id, typeOf(Like, L.C), {}, Block.Iterations);
}

ExprRef Expressions::of(Value *V) {
  if (!V)
    return nullptr;
  if (auto It = Built.find(V); It != Built.end())
    return It->second;
  ExprRef E;
  if (L.C.isInvariant(V))
    E = std::make_shared<Expr>(Expr{.Type = typeOf(V, L.C),
                                    .Id = L.Table.input(V),
                                    .IsConstant = isa<ConstantInt>(V)});
  else if (auto It = Scalars.find(V); It != Scalars.end())
    E = scalar(It->second, V);
  else
    E = define(*cast<Instruction>(V));
  return Built[V] = E;
}

std::vector<ExprRef> Expressions::nominalCells(const Span &S,
                                               bool OnlyStores) const {
  unsigned Depth = Block.Iterations.tuple_dim();
  std::map<ArrayId, std::shared_ptr<Expr>> Cells;
  for (BasicBlock *Arm : S.Arms)
    for (Instruction &I : *Arm) {
      auto It = L.Placed.find(&I);
      if (It == L.Placed.end() || (OnlyStores && !isa<StoreInst>(I)))
        continue;
      const Placement &Place = It->second;
      isl::map Touched =
          Place.Cells.intersect_domain(L.Blocks.find(Arm)->Iterations);
      Touched = callIsl(isl_map_project_out, Touched, isl_dim_in, Depth,
                        Touched.domain_tuple_dim() - Depth);
      std::shared_ptr<Expr> &E = Cells[Place.Array];
      if (E) {
        E->Cells = simplified(E->Cells.unite(Touched));
        continue;
      }
      E = std::make_shared<Expr>(Expr{
          Expr::Cell, typeOf(isa<StoreInst>(I) ? I.getOperand(0) : &I, L.C),
          Place.Array});
      E->IsNominal = true;
      E->Cells = Touched;
      // Only the cost model reads these.
      for (const Poly &P : Place.Subscripts)
        E->Subscripts.push_back(P.substitute([&](Symbol X) {
          return X.Kind == Symbol::Atom ||
                         (X.Kind == Symbol::Counter && X.Index >= Depth)
                     ? Poly()
                     : X;
        }));
    }
  auto All = make_second_range(Cells);
  return {All.begin(), All.end()};
}

void describeOperation(Expr &E, Instruction &I, const Clone &C,
                       SideTable &Table) {
  E.Kind = Expr::Op;
  E.Id = Table.operation(&I);
  E.Class = classOf(I);
  E.IsAlarm = isAlarm(I);
  E.SetsErrno = I.mayWriteToMemory() && !E.IsAlarm;
  E.IsHalf = isa<CallInst>(I) && cast<CallInst>(I).hasFnAttr(HalfMark);
  if (C.HasVectorLibm)
    E.Function = elementaryOf(I);
}

void Expressions::defineOperation(Expr &E, Instruction &I) {
  describeOperation(E, I, L.C, L.Table);
  describeTest(E, I, Block, L);
  E.IsExactDivision =
      I.getOpcode() == Instruction::FDiv && !I.hasAllowReciprocal();
  E.HasShortDivisor = hasShortDivisor(I);
  E.MayReorder = !isa<FPMathOperator>(I) || I.hasAllowReassoc();
  auto *Call = dyn_cast<CallInst>(&I);
  E.Chooses = isa<SelectInst, MinMaxIntrinsic>(I) ||
              (Call && is_contained({Intrinsic::minnum, Intrinsic::maxnum},
                                    Call->getIntrinsicID()));
  E.IsRare = Call && E.When && Call->hasFnAttr(Attribute::Cold);
  for (Value *Operand : operandsOf(I))
    E.Operands.push_back(of(Operand));
  if (RecurKind Kind = reductionOf(I);
      Kind != RecurKind::None && E.Type.Bits >= 8)
    E.Folds = {static_cast<unsigned>(Kind),
               L.Table.input(getRecurrenceIdentity(Kind, I.getType(),
                                                   isa<FPMathOperator>(I)
                                                       ? I.getFastMathFlags()
                                                       : FastMathFlags()))};
  if (L.Calls.contains(&I)) {
    const Span *S = L.Calls.at(&I).Source;
    append_range(E.Operands, nominalCells(*S, false));
    if (L.Steps.contains(S))
      addSteps(E, *Call, L);
    E.SetsErrno = any_of(S->Arms, [](BasicBlock *Arm) {
      return any_of(*Arm, [](Instruction &X) {
        return isa<CallInst>(X) && X.mayWriteToMemory();
      });
    });
  }
}

ExprRef Expressions::define(Instruction &I) {
  auto E = std::make_shared<Expr>();
  E->Type = typeOf(isa<StoreInst>(I) ? I.getOperand(0) : &I, L.C);
  E->When = of(L.When.lookup(&I));
  E->IsConditional = I.hasMetadata(ConditionalMark);
  if (auto It = L.Placed.find(&I); It != L.Placed.end()) {
    E->Kind = Expr::Cell;
    E->Id = It->second.Array;
    E->Subscripts = It->second.Subscripts;
    E->Cells = callIsl(isl_map_add_dims, It->second.Cells, isl_dim_in,
                       Block.Iterations.tuple_dim() -
                           It->second.Cells.domain_tuple_dim());
    E->Alignment = getLoadStoreAlignment(&I).value();
    bindAtoms(*E);
  } else if (isa<PHINode>(I)) {
    Form F = L.Values.formOf(&I);
    if (F.Base && !L.C.isInvariant(F.Base))
      throw refusalAt(I, Why::UnknownBase);
    Block.Needs.merge(F.Needs);
    E->Kind = Expr::Index;
    E->Id = F.Base ? L.Table.input(F.Base) : 0;
    E->Subscripts = {F.Value};
    bindAtoms(*E);
  } else {
    defineOperation(*E, I);
  }
  return E;
}

} // namespace facet
