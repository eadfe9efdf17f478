#include "emit/Frame.h"

#include "support/Refusal.h"

#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

Value *both(IRBuilder<> &B, Value *X, Value *Y) {
  return match(X, m_One()) ? Y : match(Y, m_One()) ? X : B.CreateAnd(X, Y);
}

} // namespace

void markFinished(Instruction *Backedge) {
  LLVMContext &Context = Backedge->getContext();
  auto Flag = [&](StringRef Name, ArrayRef<Metadata *> Values = {}) {
    SmallVector<Metadata *> Operands{MDString::get(Context, Name)};
    append_range(Operands, Values);
    return MDNode::get(Context, Operands);
  };
  Metadata *One =
      ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(Context), 1));
  MDNode *Id = MDNode::getDistinct(
      Context, {nullptr, Flag("llvm.loop.isvectorized", One),
                Flag("llvm.loop.unroll.disable")});
  Id->replaceOperandWith(0, Id);
  Backedge->setMetadata(LLVMContext::MD_loop, Id);
}

Frame::Frame(const Clone &C, const Plan &P, const SideTable &Table,
             const Machine &Hw, BasicBlock *Start)
    : C(C), P(P), Table(Table), Hw(Hw), B(Start), Arrays(P.M.Arrays.size()),
      NextParameter(Table.Parameters.size()) {
  // The preamble computes values that the source might not have, so they may be
  // poison.
  for (auto [N, V] : enumerate(Table.Parameters))
    Symbols[{Symbol::Param, static_cast<unsigned>(N)}] = B.CreateIntCast(
        B.CreateFreeze(V), B.getInt64Ty(), !V->getType()->isIntegerTy(1));
  for (auto [A, Where] : zip(P.M.Arrays, Arrays))
    if (!A.isScratch()) {
      Value *Base = Table.Inputs[A.Base];
      Where = {isa<Instruction>(Base) ? B.CreateFreeze(Base) : Base, A.Strides};
      if (!A.Origin.isZero())
        Where.Base = B.CreatePtrAdd(Where.Base, valueOf(A.Origin));
      for (unsigned D = 0; D < A.tableRank(); ++D)
        Where.Strides[D] = Symbol{Symbol::Row, D};
    }
}

BasicBlock *Frame::newBlock(const Twine &Name) {
  return BasicBlock::Create(B.getContext(), Name, &function());
}

AllocaInst *Frame::stackSlot(Type *T, unsigned Alignment) {
  BasicBlock &Entry = function().getEntryBlock();
  AllocaInst *Slot = IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(T);
  Slot->setAlignment(std::max(Slot->getAlign(), Align(Alignment)));
  return Slot;
}

Value *Frame::isUsualMode(bool WithFlag) {
  // In the MXCSR: the flag, the bit that stops its trap, the mode.
  constexpr unsigned NoTrap = 1 << 12, Rounding = 3 << 13;
  unsigned Inexact = WithFlag << 5;
  Value *Slot = stackSlot(B.getInt32Ty());
  B.CreateIntrinsic(Intrinsic::x86_sse_stmxcsr, Slot);
  return B.CreateICmpEQ(B.CreateAnd(B.CreateLoad(B.getInt32Ty(), Slot),
                                    Inexact | NoTrap | Rounding),
                        B.getInt32(Inexact | NoTrap));
}

Value *Frame::isUsualModeByNow(Value *Was) {
  constexpr unsigned Odds = 100;
  AllocaInst *Is = variable(Was);
  seldom(B.CreateNot(Was), Odds, [&] { B.CreateStore(isUsualMode(), Is); });
  return B.CreateLoad(B.getInt1Ty(), Is);
}

Type *Frame::typeOf(ValueType T) {
  if (T.Kind == ValueType::Float)
    return T.Bits == 32 ? B.getFloatTy() : B.getDoubleTy();
  if (T.Kind == ValueType::Pointer)
    return B.getPtrTy();
  return B.getIntNTy(T.Bits);
}

AllocaInst *Frame::park(IRBuilder<> &At, Value *V) {
  AllocaInst *Slot = stackSlot(V->getType());
  // With this, each thread gets a slot of its own.
  At.CreateLifetimeStart(Slot);
  At.CreateStore(V, Slot, true);
  return Slot;
}

Value *Frame::unpark(AllocaInst *Slot) {
  Value *V = B.CreateLoad(Slot->getAllocatedType(), Slot, true);
  B.CreateLifetimeEnd(Slot);
  return V;
}

Poly Frame::name(Value *V) {
  if (auto *Number = dyn_cast<ConstantInt>(V))
    return Number->getSExtValue();
  Symbol S{Symbol::Param, NextParameter++};
  Symbols[S] = V;
  return S;
}

Value *Frame::asWord(Value *V) {
  return B.CreateTrunc(V, B.getIntPtrTy(function().getDataLayout()));
}

Value *Frame::valueOf(const Poly &Sum, IRBuilder<> &At) {
  Value *Total = nullptr;
  for (const auto &[M, Factor] : reverse(Sum.terms())) {
    Value *Term = nullptr;
    for (Symbol S : M) {
      auto It = Symbols.find(S);
      if (It == Symbols.end())
        throw Refusal{Why::Bug,
                      "the variable " + S.name() + " is used outside its loop"};
      Term = Term ? At.CreateMul(Term, It->second) : It->second;
    }
    if (!Term || Factor != 1)
      Term =
          Term ? At.CreateMul(Term, At.getInt64(Factor)) : At.getInt64(Factor);
    Total = Total ? At.CreateAdd(Total, Term) : Term;
  }
  return Total ? Total : At.getInt64(0);
}

Value *Frame::valueOf(const isl::ast_expr &E) {
  if (E.isa<isl::ast_expr_id>())
    return valueOf(Poly(symbolOf(E.as<isl::ast_expr_id>().id().name())));
  if (E.isa<isl::ast_expr_int>()) {
    isl::val N = E.as<isl::ast_expr_int>().val();
    if (N.abs().gt(int64_t(1) << 60))
      throw Refusal{Why::TooLarge, "a bound past 60 bits"};
    return B.getInt64(N.num_si());
  }
  auto Op = E.as<isl::ast_expr_op>();
  SmallVector<Value *, 3> X;
  for (unsigned N = 0; N < Op.n_arg(); ++N)
    X.push_back(valueOf(Op.arg(N)));
  auto Truth = [&](Value *V) { return B.CreateIsNotNull(V); };
  auto Compare = [&](CmpInst::Predicate Test) {
    return B.CreateZExt(B.CreateICmp(Test, X[0], X[1]), B.getInt64Ty());
  };
  isl_ast_expr_op_type Kind = isl_ast_expr_op_get_type(E.get());
  switch (Kind) {
  case isl_ast_expr_op_and:
  case isl_ast_expr_op_and_then:
    return B.CreateSelect(Truth(X[0]), X[1], B.getInt64(0));
  case isl_ast_expr_op_or:
  case isl_ast_expr_op_or_else:
    return B.CreateOr(X[0], X[1]);
  case isl_ast_expr_op_max:
  case isl_ast_expr_op_min:
    for (Value *Next : drop_begin(X))
      X[0] = Kind == isl_ast_expr_op_max ? max(X[0], Next) : min(X[0], Next);
    return X[0];
  case isl_ast_expr_op_minus:
    return B.CreateNeg(X[0]);
  case isl_ast_expr_op_add:
    return B.CreateAdd(X[0], X[1]);
  case isl_ast_expr_op_sub:
    return B.CreateSub(X[0], X[1]);
  case isl_ast_expr_op_mul:
    return B.CreateMul(X[0], X[1]);
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_pdiv_q:
  case isl_ast_expr_op_fdiv_q:
    return floorDivide(X[0], cast<ConstantInt>(X[1])->getSExtValue());
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r:
    return B.CreateSRem(X[0], X[1]);
  case isl_ast_expr_op_cond:
  case isl_ast_expr_op_select:
    return B.CreateSelect(Truth(X[0]), X[1], X[2]);
  case isl_ast_expr_op_eq:
    return Compare(CmpInst::ICMP_EQ);
  case isl_ast_expr_op_le:
    return Compare(CmpInst::ICMP_SLE);
  case isl_ast_expr_op_lt:
    return Compare(CmpInst::ICMP_SLT);
  case isl_ast_expr_op_ge:
    return Compare(CmpInst::ICMP_SGE);
  case isl_ast_expr_op_gt:
    return Compare(CmpInst::ICMP_SGT);
  default:
    throw Refusal{Why::Bug, "an unknown operation in a bound"};
  }
}

Value *Frame::valueOf(const isl::pw_aff &Function) {
  if (Function.n_piece() == 0)
    return B.getInt64(0);
  std::optional<Poly> Plain;
  if (Function.n_piece() == 1)
    callIsl(isl_pw_multi_aff_from_pw_aff, Function)
        .foreach_piece([&](const isl::set &, const isl::multi_aff &Piece) {
          Plain = toPoly(Piece.at(0));
        });
  if (Plain)
    return valueOf(*Plain);
  return valueOf(
      isl::ast_build::from_context(Function.domain().space().universe_set())
          .expr_from(Function));
}

Value *Frame::holds(const isl::set &S, const isl::set &Known) {
  isl::set Context = callIsl(isl_set_align_params, Known, S.space());
  return B.CreateIsNotNull(
      valueOf(isl::ast_build::from_context(Context).expr_from(
          callIsl(isl_set_align_params, S, Context.space()))));
}

Value *Frame::holds(const std::vector<Poly> &NonNegative) {
  Value *All = B.getTrue();
  for (const Poly &C : NonNegative)
    All = both(B, All, B.CreateIsNotNeg(valueOf(C)));
  return All;
}

Value *Frame::floorDivide(Value *V, int64_t Divisor) {
  if (isPowerOf2_64(Divisor))
    return Divisor == 1 ? V : B.CreateAShr(V, Log2_64(Divisor));
  Value *Lowered = B.CreateSelect(B.CreateIsNeg(V),
                                  B.CreateSub(V, B.getInt64(Divisor - 1)), V);
  return B.CreateSDiv(Lowered, B.getInt64(Divisor));
}

Value *Frame::min(Value *X, Value *Y) {
  return B.CreateSelect(B.CreateICmpSLT(X, Y), X, Y);
}

Value *Frame::max(Value *X, Value *Y) {
  return B.CreateSelect(B.CreateICmpSGT(X, Y), X, Y);
}

Frame::Span Frame::spanOf(const Range &R) {
  Span S{};
  for (const Range::Bound &Low : R.Lower) {
    Value *V =
        floorDivide(valueOf(Low.Numerator + (Low.Divisor - 1)), Low.Divisor);
    S.First = S.First ? max(S.First, V) : V;
  }
  for (const Range::Bound &High : R.Upper) {
    Value *V = floorDivide(valueOf(High.Numerator), High.Divisor);
    S.Last = S.Last ? min(S.Last, V) : V;
  }
  S.IsLive = both(B, holds(R.Conditions), B.CreateICmpSLE(S.First, S.Last));
  return S;
}

Frame::Span Frame::spanOf(const std::vector<Range> &Ranges) {
  if (Ranges.empty())
    return {B.getInt64(0), B.getInt64(0), B.getFalse()};
  Span All = spanOf(Ranges[0]);
  for (const Range &R : drop_begin(Ranges)) {
    Span S = spanOf(R);
    auto Join = [&](Value *Old, Value *New, Value *Wider) {
      return B.CreateSelect(S.IsLive, B.CreateSelect(All.IsLive, Wider, New),
                            Old);
    };
    All = {Join(All.First, S.First, min(All.First, S.First)),
           Join(All.Last, S.Last, max(All.Last, S.Last)),
           B.CreateOr(All.IsLive, S.IsLive)};
  }
  return All;
}

Frame::Span Frame::spanOf(const Loop &L, const std::vector<Range> &Ranges) {
  Span S = spanOf(Ranges);
  if (L.Anchor)
    for (Value **End : {&S.First, &S.Last})
      *End = floorDivide(B.CreateSub(*End, valueOf(*L.Anchor)), L.Step);
  return S;
}

Value *Frame::extentOf(const Part &Of, const Poly &Position) {
  Span S = spanOf(rangesOf({Of}, {{Of.Stmt, Position}}, P.M.Context));
  return B.CreateAdd(B.CreateSub(S.Last, S.First), B.getInt64(1));
}

Value *Frame::countOf(const WorkEstimate &Work) {
  Value *Count = B.getInt64(1);
  for (const Poly &Position : Work.Positions)
    Count = B.CreateMul(extentOf(Work.Main, Position), Count);
  return Count;
}

Value *Frame::isEnough(const WorkEstimate &Work) {
  return Work.LeastInstances <= 0
             ? B.getTrue()
             : B.CreateICmpSGE(countOf(Work), B.getInt64(Work.LeastInstances));
}

void Frame::ifThen(Value *Test, function_ref<void()> Then,
                   function_ref<void()> Else) {
  if (auto *Known = dyn_cast<ConstantInt>(Test)) {
    if (function_ref<void()> Taken = Known->isOne() ? Then : Else)
      Taken();
    return;
  }
  BranchInst *Branch =
      B.CreateCondBr(Test, B.GetInsertBlock(), B.GetInsertBlock());
  SmallVector<BasicBlock *, 2> Ends;
  for (unsigned Side = 0; Side < (Else ? 2 : 1); ++Side) {
    Branch->setSuccessor(Side, newBlock());
    B.SetInsertPoint(Branch->getSuccessor(Side));
    (Side ? Else : Then)();
    Ends.push_back(B.GetInsertBlock());
  }
  BasicBlock *Join = newBlock();
  for (BasicBlock *End : Ends)
    BranchInst::Create(Join, End);
  if (!Else)
    Branch->setSuccessor(1, Join);
  B.SetInsertPoint(Join);
}

void Frame::seldom(Value *Test, unsigned Odds, function_ref<void()> Then,
                   function_ref<void()> Else) {
  BasicBlock *Testing = B.GetInsertBlock();
  ifThen(Test, Then, Else);
  if (!isa<ConstantInt>(Test))
    Testing->getTerminator()->setMetadata(
        LLVMContext::MD_prof,
        MDBuilder(B.getContext()).createBranchWeights(1, Odds));
}

void Frame::runAt(Symbol Var, Value *Current, function_ref<void()> Body) {
  Symbols[Var] = Current;
  Body();
  Symbols.erase(Var);
}

Value *Frame::repeat(Symbol Var, Value *First, Value *Last, int64_t Step,
                     function_ref<void()> Body, bool IsPlain) {
  // A test for equality lets the back end do without a separate counter.
  Value *Amount = B.getInt64(Step), *End = B.CreateAdd(Last, Amount);
  if (Step > 1)
    End = B.CreateSub(End, B.CreateURem(B.CreateSub(Last, First), Amount));
  BasicBlock *Before = B.GetInsertBlock(), *Header = newBlock(Var.name());
  B.CreateBr(Header);
  B.SetInsertPoint(Header);
  PHINode *Current = B.CreatePHI(B.getInt64Ty(), 2, Var.name());
  Current->addIncoming(First, Before);
  runAt(Var, Current, Body);
  Value *Next = B.CreateNSWAdd(Current, Amount);
  Current->addIncoming(Next, B.GetInsertBlock());
  BasicBlock *After = newBlock();
  Instruction *Backedge =
      B.CreateCondBr(B.CreateICmpNE(Next, End), Header, After);
  if (!IsPlain)
    markFinished(Backedge);
  B.SetInsertPoint(After);
  return End;
}

void Frame::forEachPoint(const isl::set &Points, unsigned FirstVar,
                         function_ref<void(const std::vector<Poly> &)> Body) {
  std::vector<Poly> Point;
  auto Nest = [&](auto &Self, const Part &Left) -> void {
    unsigned D = Point.size();
    if (D == Points.tuple_dim())
      return ifThen(holds(atPoint(Points, Point), P.M.Context),
                    [&] { Body(Point); });
    Loop L{{{0, counter(D)}}, {Symbol::Var, FirstVar + D}};
    Span S = spanOf(rangesOf({Left}, L.Position, P.M.Context));
    Point.emplace_back(L.Var);
    ifThen(S.IsLive, [&] {
      repeat(L.Var, S.First, S.Last, 1, [&] { Self(Self, L.enter(Left)); });
    });
  };
  Nest(Nest, {0, Points});
}

AllocaInst *Frame::variable(Value *Initial) {
  AllocaInst *Slot = Variables.emplace_back(stackSlot(Initial->getType()));
  B.CreateStore(Initial, Slot);
  return Slot;
}

} // namespace facet
