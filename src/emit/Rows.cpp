// Checks arrays whose rows lie anywhere. The bytes of each row go into a list,
// in which runtime/Rows.cpp looks for an overlap.

#include "emit/Rows.h"

#include "emit/Gates.h"
#include "emit/Runtime.h"
#include "emit/Scratch.h"

using namespace llvm;

namespace facet {
namespace {

/// An entry of the list has these fields, each an i64.
enum Field : unsigned { FirstByte, LastByte, IsWritten, Identity, Fields };
constexpr int64_t EntryBytes = 8 * Fields;
/// Listing and checking a row takes about as long as this many iterations.
constexpr int64_t LeastWorkPerRow = 20;

/// The variables before this one hold the results of the scans.
unsigned firstFreeVariable(const Frame &F) { return 2 * F.P.M.Scans.size(); }

/// Reads the row's address from the tables. Cells are the array's.
Row locateRow(Frame &F, Guard &G, ArrayId Id, isl::set Cells,
              const std::vector<Poly> &Subscripts) {
  IRBuilder<> &B = F.B;
  const Array &A = F.P.M.Arrays[Id];
  Value *Base = F.Arrays[Id].Base, *Entry = nullptr;
  unsigned D = 0;
  for (const Array::Lookup &Table : A.Tables) {
    Poly Offset = Table.Offset;
    for (unsigned N = 0; N < Table.Rank; ++N, ++D) {
      Offset += Subscripts[D] * A.Strides[D];
      // A row that is listed again must come out the same.
      if (!F.Table.PickedByData.contains(Id))
        Cells = between(Cells, Subscripts[D], counter(D), Subscripts[D]);
    }
    Entry = B.CreatePtrAdd(Base, F.valueOf(Offset));
    Base = Table.RowStart.isZero()
               ? static_cast<Value *>(
                     B.CreateAlignedLoad(B.getPtrTy(), Entry, Align(1)))
               : B.CreatePtrAdd(Base, F.valueOf(Table.RowStart.at(Subscripts)));
  }
  Value *Address = B.CreatePtrToInt(B.CreateFreeze(Base), B.getInt64Ty());
  Limits Sum{Address, G.add(Address, B.getInt64(A.Unit - 1))};
  for (; D < A.Strides.size(); ++D)
    addTerm(F, G, Sum, A.Strides[D], limitsOf(F, Cells, counter(D)));
  G.branch();
  return {Sum, Entry};
}

/// Runs the visits, which share the loops of the point so far, in source order.
void inSourceOrder(
    Frame &F, ArrayRef<const Visit *> Visits, std::vector<Part> Left,
    const std::vector<Poly> &Point,
    function_ref<void(const Visit &, const std::vector<Poly> &)> Body) {
  unsigned D = Point.size();
  std::map<unsigned, std::vector<Part>> ByPlace;
  for (Part &P : Left)
    ByPlace[Visits[P.Stmt]->Order[D]].push_back(std::move(P));
  for (const std::vector<Part> &Parts : make_second_range(ByPlace)) {
    if (const Visit &V = *Visits[Parts[0].Stmt]; V.Domain.tuple_dim() == D) {
      F.ifThen(F.holds(atPoint(V.Domain, Point), F.P.M.Context),
               [&] { Body(V, Point); });
      continue;
    }
    Loop L{.Var = {Symbol::Var, firstFreeVariable(F) + D}};
    for (const Part &P : Parts)
      L.Position[P.Stmt] = counter(D);
    std::vector<Poly> Inside = Point;
    Inside.emplace_back(L.Var);
    Frame::Span S = F.spanOf(rangesOf(Parts, L.Position, F.P.M.Context));
    F.ifThen(S.IsLive, [&] {
      F.repeat(L.Var, S.First, S.Last, 1,
               [&] { inSourceOrder(F, Visits, L.enter(Parts), Inside, Body); });
    });
  }
}

/// The visits of an array's rows.
auto visitsOf(const Frame &F, ArrayId Id) {
  return make_filter_range(F.Table.Visits, [Id](const Visit &V) {
    return V.Value->Kind == Expr::Cell && V.Value->Id == Id;
  });
}

/// The points in the box round a set, along the counters that are not 0.
Value *countOf(Frame &F, Guard &G, const isl::set &Points,
               const std::vector<Poly> &Counters) {
  Value *One = F.B.getInt64(1), *Count = One;
  for (const Poly &Each : Counters)
    if (!Each.isZero()) {
      Limits Index = limitsOf(F, Points, Each);
      Count = G.multiply(
          Count,
          F.max(G.add(F.B.CreateSub(Index.Most, Index.Least), One), One));
    }
  return Count;
}

Value *mostRowsOf(Frame &F, Guard &G, ArrayId Id) {
  const Array &A = F.P.M.Arrays[Id];
  if (!F.Table.PickedByData.contains(Id))
    return countOf(F, G, A.Touched, firstCounters(A.tableRank()));
  Value *Count = F.B.getInt64(0);
  for (const Visit &V : visitsOf(F, Id))
    Count =
        G.add(Count, countOf(F, G, V.Domain,
                             countersUsedBy(V.Value, V.Domain.tuple_dim())));
  return Count;
}

class RowList {
public:
  RowList(Frame &F, Value *Start, Guard &G)
      : F(F), B(F.B), G(G), Start(Start), Count(F.variable(B.getInt64(0))) {}

  void add(const Limits &Range, bool Written, Value *Name) {
    Value *N = count();
    for (auto [Which, Content] :
         {std::pair<Field, Value *>{FirstByte, Range.Least},
          {LastByte, Range.Most},
          {IsWritten, B.getInt64(Written)},
          {Identity, Name}})
      B.CreateStore(Content, B.CreateGEP(ArrayType::get(B.getInt64Ty(), Fields),
                                         Start, {N, B.getInt64(Which)}));
    B.CreateStore(B.CreateAdd(N, B.getInt64(1)), Count);
  }

  void addRows(ArrayId Id) {
    const Array &A = F.P.M.Arrays[Id];
    if (!F.Table.PickedByData.contains(Id))
      return forEachRow(
          F, G, Id, [&](const Row &R) { add(R, A.IsStoredTo, B.getInt64(0)); });
    for (const Visit &V : visitsOf(F, Id))
      F.forEachPoint(
          V.Domain, firstFreeVariable(F), [&](const std::vector<Poly> &Point) {
            Row R = locateRow(F, G, Id, A.Touched, evaluate(F, V, Point));
            add(R, A.IsStoredTo,
                B.CreateAdd(
                    B.CreateMul(B.CreatePtrToInt(R.Entry, B.getInt64Ty()),
                                B.getInt64(F.P.M.Arrays.size())),
                    B.getInt64(Id)));
          });
  }

  void check() {
    G.require(B.CreateIsNotNull(callRuntime(B, "rows.apart", B.getInt32Ty(),
                                            {Start, F.asWord(count())})));
    G.branch();
  }

private:
  Value *count() { return B.CreateLoad(B.getInt64Ty(), Count); }

  Frame &F;
  IRBuilder<> &B;
  Guard &G;
  Value *Start;
  AllocaInst *Count;
};

} // namespace

void forEachRow(Frame &F, Guard &G, ArrayId Id,
                function_ref<void(const Row &)> Body) {
  const Array &A = F.P.M.Arrays[Id];
  F.forEachPoint(simplified(withDepth(A.Touched, A.tableRank())),
                 firstFreeVariable(F),
                 [&](const std::vector<Poly> &Subscripts) {
                   Body(locateRow(F, G, Id, A.Touched, Subscripts));
                 });
}

void probeRows(Frame &F, Guard &G, ArrayId Id) {
  constexpr int64_t LeastWorkPerProbe = 512;
  G.blame(TooSmall);
  if (!F.P.Thresholds.empty())
    G.require(F.B.CreateICmpSLE(
        G.multiply(mostRowsOf(F, G, Id), F.B.getInt64(LeastWorkPerProbe)),
        F.countOf(F.P.Thresholds[0].Work)));
  G.branch();
  forEachRow(F, G, Id, [&](const Row &R) { requireReadable(F, G, R); });
}

void survey(Frame &F, Guard &G,
            const std::map<ArrayId, std::vector<Bytes>> &Steering) {
  std::vector<const Visit *> Visits;
  std::vector<Part> Parts;
  for (const Visit &V : F.Table.Visits)
    if (V.Value->Kind != Expr::Cell || Steering.contains(V.Value->Id)) {
      Parts.push_back({StmtId(Visits.size()), V.Domain});
      Visits.push_back(&V);
    }
  G.branch();
  inSourceOrder(F, Visits, Parts, {},
                [&](const Visit &V, const std::vector<Poly> &Point) {
                  std::vector<Poly> Values = evaluate(F, V, Point);
                  if (V.Value->Kind != Expr::Cell) {
                    G.blame("the rows of a table differ in length");
                    G.require(F.B.CreateIsNull(F.valueOf(Values[0])));
                  } else {
                    const Array &A = F.P.M.Arrays[V.Value->Id];
                    Row R = locateRow(F, G, V.Value->Id,
                                      projectOut(A.Touched,
                                                 [](Symbol S) {
                                                   return S.Kind == Symbol::Var;
                                                 }),
                                      Values);
                    for (const Bytes &Other : Steering.at(V.Value->Id)) {
                      G.blame(A.Name + " overlaps " + Other.Name);
                      G.require(areApart(F, R, Other));
                    }
                  }
                  G.branch();
                });
}

Value *requireFewRows(Frame &F, Guard &G, const std::set<ArrayId> &Arrays,
                      unsigned Others, uint64_t ScratchLimit) {
  if (ScratchLimit == 0)
    throw Refusal{Why::NeedsScratch};
  IRBuilder<> &B = F.B;
  G.blame("the table has too many rows to check, for the work in each");
  Value *Most = B.getInt64(Others);
  for (ArrayId Id : Arrays)
    Most = G.add(Most, mostRowsOf(F, G, Id));
  G.require(B.CreateICmpSLE(
      Most,
      B.getInt64(std::min<uint64_t>(ScratchLimit, INT_MAX) / EntryBytes)));
  if (!F.P.Thresholds.empty()) {
    const Part &Main = F.P.Thresholds[0].Work.Main;
    Value *Work = B.getInt64(1);
    for (unsigned D = 0; D < Main.Domain.tuple_dim(); ++D)
      Work = B.CreateMul(Work, F.extentOf(Main, counter(D)));
    G.require(
        B.CreateICmpUGE(Work, B.CreateMul(Most, B.getInt64(LeastWorkPerRow))));
  }
  G.branch();
  return Most;
}

void checkRows(Frame &F, Guard &G, const std::set<ArrayId> &Arrays,
               const std::vector<Bytes> &Others, uint64_t ScratchLimit) {
  IRBuilder<> &B = F.B;
  Value *Most = requireFewRows(F, G, Arrays, Others.size(), ScratchLimit);
  Value *Start = allocate(F, G, B.CreateMul(Most, B.getInt64(EntryBytes)));

  BasicBlock *Overlap = F.newBlock("overlap");
  Guard Inside = G.failingTo(Overlap);
  Inside.blame("a row of a table overlaps another row or array");
  RowList List(F, Start, Inside);
  for (const Bytes &Range : Others)
    List.add(Range, Range.IsWritten, B.getInt64(0));
  for (ArrayId Id : Arrays)
    List.addRows(Id);
  List.check();
  deallocate(F, Start);

  IRBuilderBase::InsertPointGuard Restore(B);
  B.SetInsertPoint(Overlap);
  deallocate(F, Start);
  B.CreateBr(F.C.fail());
}

} // namespace facet
