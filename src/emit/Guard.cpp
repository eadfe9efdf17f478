// The run-time checks. isl gives the least and greatest value of each affine
// index as a function of the parameters. Their products with the strides are
// not affine, so they are formed here, with overflow checks.

#include "emit/Guard.h"

#include "emit/Blocks.h"
#include "emit/Gates.h"
#include "emit/Race.h"
#include "emit/Rows.h"
#include "support/Refusal.h"

using namespace llvm;

namespace facet {
namespace {

class Assumptions {
public:
  Assumptions(Frame &F, Guard &G) : F(F), G(G), B(F.B), M(F.P.M) {}

  void run(uint64_t ScratchLimit) {
    G.blame(M.ShortRows
                ? "its rows are too long to gain, or a loop is empty"
                : "a loop is empty, would end early, or has a bound past 2^36");
    G.require(F.holds(M.Context, anyParameters(M.Context.ctx())));
    G.branch();
    G.blame("a counter or a subscript would overflow its type");
    for (const RangeAssumption &R : M.Ranges)
      checkRange(R);
    for (auto [First, Second] : F.Table.Unlike) {
      G.blame(M.Arrays[First].Name + " is the same array as " +
              M.Arrays[Second].Name);
      G.require(B.CreateICmpNE(F.Table.Inputs[M.Arrays[First].Base],
                               F.Table.Inputs[M.Arrays[Second].Base]));
    }
    checkPlainArrays(false);
    countRowsEarly(ScratchLimit);
    probeSpeculated(false);
    surveyTables();
    checkPlainArrays(true);
    probeSpeculated(true);
    checkTablesAndErrno(ScratchLimit);
    G.branch();
    requireOpenGates(F, G);
  }

  std::map<ArrayId, Limits> probedStores() const {
    std::map<ArrayId, Limits> Spans;
    for (ArrayId A : F.Table.Speculated)
      if (M.Arrays[A].IsStoredTo)
        Spans[A] = Bytes.at(A);
    return Spans;
  }

private:
  bool needsScan(ArrayId Id) const {
    return any_of(parametersOf(M.Arrays[Id].Touched),
                  [](Symbol S) { return S.Kind == Symbol::Var; });
  }

  /// What needs no reading of memory comes first, as it shows what may be read.
  void checkPlainArrays(bool WithScans) {
    for (auto [Id, A] : enumerate(M.Arrays))
      if (A.Kind == Array::Memory && A.IsStoredTo && needsScan(Id) == WithScans)
        checkShape(Id);
    std::map<ArrayId, Block> Blocks;
    std::vector<BlockPair> Alternating;
    for (auto [First, Second] : M.Apart) {
      if (!M.Arrays[First].Tables.empty() || !M.Arrays[Second].Tables.empty() ||
          (needsScan(First) || needsScan(Second)) != WithScans)
        continue;
      G.blame(M.Arrays[First].Name + " overlaps " + M.Arrays[Second].Name);
      Value *AreOne = M.InPlace.contains({First, Second})
                          ? noteIfOne(First, Second)
                          : B.getFalse();
      if (WithScans || !mayAlternate(M, First, Second)) {
        G.require(
            B.CreateOr(areApart(F, bytesOf(First), bytesOf(Second)), AreOne));
        continue;
      }
      Alternating.push_back({First, Second, AreOne});
      for (ArrayId Id : {First, Second})
        Blocks[Id] = {bytesOf(Id), subscriptsOf(Id)};
    }
    if (!Alternating.empty())
      requireBlocksApart(F, G, Blocks, Alternating);
  }

  /// The first is written, and so its subscripts name different cells. They
  /// include the second's.
  Value *noteIfOne(ArrayId First, ArrayId Second) {
    Value *Same = B.CreateICmpEQ(F.Arrays[First].Base, F.Arrays[Second].Base);
    for (auto [Own, Other] :
         zip(M.Arrays[First].Strides, M.Arrays[Second].Strides))
      Same = B.CreateAnd(Same, B.CreateIsNull(G.valueOf(Own - Other)));
    F.IsInPlace = F.IsInPlace ? B.CreateOr(F.IsInPlace, Same) : Same;
    return Same;
  }

  /// The arrays whose rows must be listed.
  std::set<ArrayId> arraysInTables() const {
    std::set<ArrayId> All;
    for (auto [First, Second] : M.Apart)
      for (ArrayId A : {First, Second})
        if (!M.Arrays[A].Tables.empty())
          All.insert(A);
    for (auto [Id, A] : enumerate(M.Arrays))
      if (A.Kind == Array::Memory && !A.HasUnknownExtent && !A.LocalTo &&
          !A.Tables.empty() && A.IsStoredTo)
        All.insert(Id);
    return All;
  }

  /// Too many rows would make the probes and the survey slow too.
  void countRowsEarly(uint64_t ScratchLimit) {
    std::set<ArrayId> Known = arraysInTables();
    std::erase_if(Known, [&](ArrayId A) { return needsScan(A); });
    if (!Known.empty() && !F.Table.Visits.empty())
      requireFewRows(F, G, Known, 0, ScratchLimit);
  }

  void probeSpeculated(bool WithScans) {
    // A table comes before the tables that it leads to.
    auto InOrder = to_vector(F.Table.Speculated);
    std::ranges::stable_sort(
        InOrder, {}, [&](ArrayId A) { return M.Arrays[A].Tables.size(); });
    for (ArrayId A : InOrder) {
      if (needsScan(A) != WithScans)
        continue;
      if (M.Arrays[A].Tables.empty())
        requireReadable(F, G, bytesOf(A));
      else
        probeRows(F, G, A);
    }
  }

  void surveyTables() {
    std::map<ArrayId, std::vector<facet::Bytes>> Steering;
    for (auto [First, Second] : M.Apart)
      for (auto [Written, Other] :
           {std::pair(First, Second), std::pair(Second, First)})
        if (M.Arrays[Written].IsStoredTo && !M.Arrays[Written].Tables.empty() &&
            F.Table.Steering.contains(Other))
          Steering[Written].push_back(
              {bytesOf(Other), false, M.Arrays[Other].Name});
    if (!F.Table.Visits.empty())
      survey(F, G, Steering);
  }

  void checkTablesAndErrno(uint64_t ScratchLimit) {
    std::set<ArrayId> InTables = arraysInTables(), Beside;
    for (auto [First, Second] : M.Apart)
      if (InTables.contains(First) != InTables.contains(Second))
        Beside.insert(InTables.contains(First) ? Second : First);
    G.blame("an array overlaps errno");
    std::vector<facet::Bytes> Others;
    if (F.Errno) {
      Value *Start = B.CreatePtrToInt(F.Errno, B.getInt64Ty());
      Others.push_back({{Start, B.CreateAdd(Start, B.getInt64(3))}, true});
    }
    for (auto [Id, A] : enumerate(M.Arrays))
      if (F.Errno && A.Kind == Array::Memory && !A.HasUnknownExtent &&
          !A.LocalTo && A.Tables.empty())
        checkApart(bytesOf(Id), Others[0]);
    if (InTables.empty())
      return;
    for (ArrayId A : Beside)
      Others.push_back({bytesOf(A), M.Arrays[A].IsStoredTo});
    for (ArrayId A : InTables)
      touched(A);
    checkRows(F, G, InTables, Others, ScratchLimit);
  }

  /// The array's cells. The scans that bound them run only if they are needed.
  const isl::set &touched(ArrayId Id) {
    for (Symbol S : parametersOf(M.Arrays[Id].Touched))
      if (S.Kind == Symbol::Var && !F.Symbols.contains(S))
        emitScan(F, G, S.Index / 2);
    return M.Arrays[Id].Touched;
  }

  void addTerm(Limits &Sum, const Poly &Stride, Limits Index) {
    facet::addTerm(F, G, Sum, Stride, Index);
  }

  void checkRange(const RangeAssumption &R) {
    if (R.Domain.tuple_dim() && R.Terms.size() == 1 &&
        R.Terms[0].Stride == Poly(1) && R.Terms[0].Doubled.is_null()) {
      Interval Known =
          boundsOf(R.Domain.apply(R.Terms[0].Index.as_map()), counter(0));
      if (Known.Min.value_or(INT64_MIN) >= R.Min &&
          Known.Max.value_or(INT64_MAX) <= R.Max)
        return;
    }
    Limits Sum = sumOf(R);
    G.require(B.CreateICmpSGE(Sum.Least, B.getInt64(R.Min)));
    G.require(B.CreateICmpSLE(Sum.Most, B.getInt64(R.Max)));
  }

  Limits sumOf(const RangeAssumption &R) {
    Limits Sum{B.getInt64(0), B.getInt64(0)};
    for (const RangeAssumption::Term &T : R.Terms) {
      if (R.Domain.tuple_dim() == 0) {
        Value *Fixed =
            F.valueOf(callIsl(isl_pw_aff_project_domain_on_params, T.Index));
        addTerm(Sum, T.Stride, {Fixed, Fixed});
        continue;
      }
      auto Range = [&](const isl::pw_aff &Of) {
        return limitsOf(F, R.Domain.apply(Of.as_map()), counter(0));
      };
      Limits Index = Range(T.Index);
      addTerm(Sum, T.Stride,
              T.Doubled.is_null() ? Index
                                  : halfProduct(F, G, Index, Range(T.Doubled)));
    }
    return Sum;
  }

  const std::vector<Limits> &subscriptsOf(ArrayId Id) {
    auto [It, IsNew] = Subscripts.try_emplace(Id);
    const isl::set &Touched = touched(Id);
    for (unsigned D = 0; IsNew && D < Touched.tuple_dim(); ++D)
      It->second.push_back(limitsOf(F, Touched, counter(D)));
    return It->second;
  }

  /// Different subscripts mean different cells if each stride exceeds all that
  /// the smaller ones can add up to. Which are smaller shows only at run time.
  Value *areDistinct(ArrayId Id, ArrayRef<Poly> Strides, ArrayRef<Limits> Box) {
    const Array &A = M.Arrays[Id];
    std::vector<Value *> Steps, Counts, Reaches, Tests;
    for (auto [Stride, Index] : drop_begin(zip(Strides, Box), A.tableRank())) {
      Value *Step = G.valueOf(Stride);
      Steps.push_back(F.max(Step, G.multiply(Step, B.getInt64(-1))));
      Counts.push_back(B.CreateSub(Index.Most, Index.Least));
      Reaches.push_back(G.multiply(Steps.back(), Counts.back()));
    }
    if (F.Table.OpenEnded.contains(Id)) {
      Value *Rest = B.getInt64(A.Unit);
      for (Value *Reach : drop_begin(Reaches))
        Rest = G.add(Rest, Reach);
      Tests.push_back(B.CreateICmpSGE(Steps[0], Rest));
    }
    for (unsigned D = 0; D < Steps.size(); ++D) {
      Value *Below = B.getInt64(A.Unit);
      for (unsigned E = 0; E < Steps.size(); ++E)
        if (E != D)
          Below =
              G.add(Below, B.CreateSelect(B.CreateICmpSLE(Steps[E], Steps[D]),
                                          Reaches[E], B.getInt64(0)));
      Tests.push_back(B.CreateOr(B.CreateIsNull(Counts[D]),
                                 B.CreateICmpSGE(Steps[D], Below)));
    }
    return B.CreateAnd(Tests);
  }

  /// Whether the cells lie within some distance of a diagonal, on both sides.
  bool isBand(ArrayId Id, const Poly &Diagonal) {
    const Array &A = M.Arrays[Id];
    if (!A.Tables.empty() || A.HasUnknownExtent)
      return false;
    std::set<Poly> Sides;
    for (const Poly &C : constraintsOf(hullOf(touched(Id))))
      Sides.insert(C.termsWith(Symbol::Counter));
    return Sides.contains(Diagonal) && Sides.contains(-Diagonal);
  }

  void checkShape(ArrayId Id) {
    const Array &A = M.Arrays[Id];
    if (A.Strides.size() - A.tableRank() < 2)
      return;
    G.blame("the rows of " + A.Name + " overlap one another");
    Value *Holds = areDistinct(Id, A.Strides, subscriptsOf(Id));
    // Band storage keeps only the diagonals, so it is a box in those.
    unsigned Last = A.Strides.size() - 1;
    if (Poly Diagonal = Poly(counter(Last)) - counter(Last - 1);
        isBand(Id, Diagonal)) {
      std::vector<Poly> Strides = A.Strides;
      std::vector<Limits> Box = subscriptsOf(Id);
      Strides[Last - 1] += Strides[Last];
      Box[Last] = limitsOf(F, touched(Id), Diagonal);
      Holds = B.CreateOr(Holds, areDistinct(Id, Strides, Box));
    }
    G.require(Holds);
  }

  /// The addresses of the first and the last byte.
  Limits bytesOf(ArrayId Id) {
    auto [It, IsNew] = Bytes.try_emplace(Id);
    if (!IsNew)
      return It->second;
    Value *Base = B.CreatePtrToInt(F.Arrays[Id].Base, B.getInt64Ty());
    Limits Sum{Base, G.add(Base, B.getInt64(M.Arrays[Id].Unit - 1))};
    const Array &A = M.Arrays[Id];
    Limits Box = Sum;
    for (auto [Stride, Index] : zip(A.Strides, subscriptsOf(Id)))
      addTerm(Box, Stride, Index);
    // The constant parts of the strides add up to one affine index, whose
    // limits may be tighter than those of its terms: think of a triangle.
    Poly Flat;
    for (auto [D, Stride] : enumerate(A.Strides))
      Flat += Poly(counter(D)) * std::max<int64_t>(Stride.constant(), 0);
    if (Flat.terms().size() > 1 &&
        isl_set_is_box(touched(Id).get()) != isl_bool_true) {
      addTerm(Sum, 1, limitsOf(F, touched(Id), Flat));
      for (auto [D, Stride] : enumerate(A.Strides))
        if (Poly Rest = Stride - Flat.coefficient(counter(D)); !Rest.isZero())
          addTerm(Sum, Rest, subscriptsOf(Id)[D]);
      Sum = {F.max(Sum.Least, Box.Least), F.min(Sum.Most, Box.Most)};
    } else {
      Sum = Box;
    }
    if (auto Known = F.Table.Reaches.find(Id); Known != F.Table.Reaches.end()) {
      Limits Within{Sum.Most, Sum.Least};
      for (const Reach &R : Known->second)
        Within = {F.min(Within.Least, G.add(Base, sumOf(R.First).Least)),
                  F.max(Within.Most, G.add(Base, sumOf(R.Last).Most))};
      Sum = {F.max(Sum.Least, Within.Least), F.min(Sum.Most, Within.Most)};
    }
    // With narrower pointers, addresses must not wrap either.
    if (unsigned Bits = F.function().getDataLayout().getPointerSizeInBits();
        Bits < 64)
      for (Value *End : {Sum.Least, Sum.Most})
        G.require(B.CreateICmpULE(End, B.getInt64(maxUIntN(Bits))));
    return It->second = Sum;
  }

  void checkApart(Limits X, Limits Y) { G.require(areApart(F, X, Y)); }

  Frame &F;
  Guard &G;
  IRBuilder<> &B;
  const Model &M;
  std::map<ArrayId, std::vector<Limits>> Subscripts;
  std::map<ArrayId, Limits> Bytes;
};

} // namespace

Value *Guard::checked(Intrinsic::ID Operation, Value *X, Value *Y) {
  bool IsAdd = Operation == Intrinsic::sadd_with_overflow;
  auto *Left = dyn_cast<ConstantInt>(X), *Right = dyn_cast<ConstantInt>(Y);
  if (Left && Right) {
    bool Overflows = false;
    APInt Result = IsAdd
                       ? Left->getValue().sadd_ov(Right->getValue(), Overflows)
                       : Left->getValue().smul_ov(Right->getValue(), Overflows);
    require(F.B.getInt1(!Overflows));
    return F.B.getInt(Result);
  }
  if (ConstantInt *Fixed = Left ? Left : Right) {
    if (IsAdd ? Fixed->isZero() : Fixed->isOne())
      return Left ? Y : X;
    if (Fixed->isZero())
      return Fixed;
  }
  Value *Pair = F.B.CreateBinaryIntrinsic(Operation, X, Y);
  require(F.B.CreateNot(F.B.CreateExtractValue(Pair, 1)));
  return F.B.CreateExtractValue(Pair, 0);
}

Value *Guard::add(Value *X, Value *Y) {
  return checked(Intrinsic::sadd_with_overflow, X, Y);
}

Value *Guard::multiply(Value *X, Value *Y) {
  return checked(Intrinsic::smul_with_overflow, X, Y);
}

Value *Guard::valueOf(const Poly &Sum) {
  Value *Total = F.B.getInt64(0);
  for (const auto &[M, Factor] : Sum.terms()) {
    Value *Term = F.B.getInt64(Factor);
    for (Symbol S : M)
      Term = multiply(Term, F.valueOf(Poly(S)));
    Total = add(Total, Term);
  }
  return Total;
}

void Guard::require(Value *Holds) {
  auto *Known = dyn_cast<ConstantInt>(Holds);
  if (Known && Known->isZero())
    throw Refusal{Why::NeverRuns};
  if (Known)
    return;
  if (Pending.empty() || (Detours && Pending.back().first != Cause))
    Pending.push_back({Cause, {}});
  Pending.back().second.push_back(Holds);
}

void Guard::branch() {
  for (const auto &[Blamed, Tests] : Pending) {
    BasicBlock *Passed = F.newBlock("passed"), *Failed = Fail;
    if (Detours) {
      Failed = F.newBlock("detour");
      BranchInst::Create(Fail, Failed);
      Detours->push_back({Blamed, Failed});
    }
    F.B.CreateCondBr(F.B.CreateAnd(Tests), Passed, Failed);
    F.B.SetInsertPoint(Passed);
  }
  Pending.clear();
}

SizeTests emitSizeTest(Frame &F, Guard &G) {
  if (F.P.Thresholds.empty())
    return {F.B.getTrue(), F.B.getTrue()};
  SmallVector<Value *> Large, Fit;
  for (const Plan::Threshold &T : F.P.Thresholds) {
    Large.push_back(F.isEnough(T.Work));
    Fit.push_back(Large.back());
    for (const auto &[Position, Least] : T.LeastExtents)
      Fit.back() = F.B.CreateAnd(
          Fit.back(), F.B.CreateICmpSGE(F.extentOf(T.Work.Main, Position),
                                        F.B.getInt64(Least)));
  }
  Value *Cheap = F.B.CreateOr(Large), *Whole = F.B.CreateOr(Fit);
  Value *Enough = Whole;
  if (F.P.Race) {
    Value *IsTimed = F.isEnough(F.P.Race->Work);
    if (F.P.Race->IsOutsider)
      Whole = Cheap = F.B.getFalse();
    Enough = Cheap = clearsBar(F, F.B.CreateOr(IsTimed, Cheap));
  }
  if (Enough == F.B.getFalse())
    throw Refusal{Why::LittleWork};
  G.blame(TooSmall);
  G.require(Enough);
  G.branch();
  return {Cheap, Whole};
}

std::map<ArrayId, Limits> emitAssumptions(Frame &F, Guard &G,
                                          uint64_t ScratchLimit) {
  Assumptions All(F, G);
  All.run(ScratchLimit);
  return All.probedStores();
}

} // namespace facet
