#include "lift/Expressions.h"

#include "canonicalise/Flatten.h"
#include "detect/Instructions.h"
#include "detect/Operations.h"

#include "llvm/IR/InstIterator.h"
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
    E = std::make_shared<Expr>(
        Expr{Expr::Input, typeOf(V, L.C), L.Table.input(V)});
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

/// What holds whatever the operands.
void Expressions::describeStep(Expr &E, Instruction &I) {
  E.Kind = Expr::Op;
  E.Id = L.Table.operation(&I);
  E.Class = classOf(I);
  E.SetsErrno = I.mayWriteToMemory();
  if (L.C.HasVectorLibm)
    E.Function = elementaryOf(I);
}

std::vector<Expr> Expressions::stepsOf(Function &Outlined) {
  predicateArms(to_vector(make_pointer_range(Outlined)), L.C, L.Table.InLoops);
  DominatorTree Dominators(Outlined);
  LoopInfo Loops(Dominators);
  for (Loop *Inner : Loops)
    formLCSSA(*Inner, Dominators, &Loops, nullptr);
  std::vector<Expr> Steps;
  for (Instruction &I : instructions(Outlined)) {
    if (isa<PHINode>(I) || I.isTerminator())
      continue;
    Expr &E = Steps.emplace_back(Expr{.Type = typeOf(&I, L.C)});
    describeStep(E, I);
    E.Kind = isa<LoadInst>(I) ? Expr::Cell : Expr::Op;
    auto *Call = dyn_cast<CallInst>(&I);
    E.IsRare = Call && Call->hasFnAttr(Attribute::Cold);
    E.IsConditional = E.IsRare || !Loops.getLoopFor(I.getParent());
  }
  return Steps;
}

void Expressions::describeOperation(Expr &E, Instruction &I) {
  describeStep(E, I);
  E.IsExactDivision =
      I.getOpcode() == Instruction::FDiv && !I.hasAllowReciprocal();
  E.HasShortDivisor = hasShortDivisor(I);
  E.MayReorder = !isa<FPMathOperator>(I) || I.hasAllowReassoc();
  auto *Call = dyn_cast<CallInst>(&I);
  E.Chooses = isa<SelectInst, MinMaxIntrinsic>(I) ||
              (Call && is_contained({Intrinsic::minnum, Intrinsic::maxnum},
                                    Call->getIntrinsicID()));
  E.IsRare = Call && E.When && Call->hasFnAttr(Attribute::Cold);
  for (Value *Operand :
       Call && !Call->isIndirectCall() ? Call->args() : I.operands())
    E.Operands.push_back(of(Operand));
  if (RecurKind Kind = reductionOf(I);
      Kind != RecurKind::None && E.Type.Bits >= 8)
    E.Folds = {static_cast<unsigned>(Kind),
               L.Table.input(getRecurrenceIdentity(Kind, I.getType(),
                                                   isa<FPMathOperator>(I)
                                                       ? I.getFastMathFlags()
                                                       : FastMathFlags()))};
  if (const Span *S = L.Calls.lookup(&I)) {
    append_range(E.Operands, nominalCells(*S, false));
    if (!L.Steps[S] && suitsLockstep(L.C, *S))
      L.Steps[S] = std::make_shared<std::vector<Expr>>(
          stepsOf(*Call->getCalledFunction()));
    E.Steps = L.Steps[S];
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
    describeOperation(*E, I);
  }
  return E;
}

} // namespace facet
