// Checks arrays whose rows lie anywhere. The bytes of each row go into a list,
// which is sorted by address. One pass then shows whether any two overlap.

#include "emit/Errno.h"
#include "emit/Limits.h"
#include "emit/Scratch.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace facet {
namespace {

/// An entry of the list has these fields, each an i64.
enum Field : unsigned { FirstByte, LastByte, IsWritten, Fields };
constexpr int64_t EntryBytes = 8 * Fields;
/// Listing and sorting a row takes about as long as this many iterations.
constexpr int64_t LeastWorkPerRow = 48;

Value *load(IRBuilder<> &B, Value *From) {
  return B.CreateLoad(B.getInt64Ty(), From);
}

/// The order for qsort.
Function *byFirstByte(Frame &F) {
  Module &M = *F.function().getParent();
  IRBuilder<> B(M.getContext());
  Function *Fn = Function::Create(
      FunctionType::get(B.getInt32Ty(), {B.getPtrTy(), B.getPtrTy()}, false),
      GlobalValue::InternalLinkage, "facet.order", M);
  copyTargetAttributes(F.function(), *Fn);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Fn));
  B.CreateRet(
      B.CreateIntrinsic(B.getInt32Ty(), Intrinsic::scmp,
                        {load(B, Fn->getArg(0)), load(B, Fn->getArg(1))}));
  return Fn;
}

class RowList {
public:
  RowList(Frame &F, Value *Start, Guard &G)
      : F(F), B(F.B), G(G), Start(Start), Count(F.variable(B.getInt64(0))) {}

  void add(const Bytes &Range) {
    Value *N = load(B, Count);
    B.CreateStore(Range.Least, field(N, FirstByte));
    B.CreateStore(Range.Most, field(N, LastByte));
    B.CreateStore(B.getInt64(Range.IsWritten), field(N, IsWritten));
    B.CreateStore(B.CreateAdd(N, B.getInt64(1)), Count);
  }

  void addRows(ArrayId Id) {
    const Array &A = F.P.M.Arrays[Id];
    F.forEachPoint(simplified(withDepth(A.Touched, A.tableRank())),
                   2 * F.P.M.Scans.size(), [&](const std::vector<Poly> &Row) {
                     addRow(A, F.Arrays[Id].Base, Row);
                   });
  }

  void sortAndCheck() {
    Type *Size = F.function().getDataLayout().getIntPtrType(B.getContext());
    Value *N = load(B, Count);
    keepingErrno(F, [&] {
      F.callLibrary("qsort", B.getVoidTy(),
                    {Start, B.CreateTrunc(N, Size),
                     ConstantInt::get(Size, EntryBytes), byFirstByte(F)});
    });
    // The last byte of all entries so far, and of those that are written.
    AllocaInst *Any = F.variable(B.getInt64(INT64_MIN)),
               *Written = F.variable(B.getInt64(INT64_MIN));
    Symbol Var{Symbol::Var, static_cast<unsigned>(2 * F.P.M.Scans.size())};
    F.ifThen(B.CreateIsNotNull(N), [&] {
      F.repeat(Var, B.getInt64(1), N, 1, [&] {
        auto Get = [&](Field Which) {
          return load(B, field(F.valueOf(Poly(Var) - 1), Which));
        };
        Value *Writes = B.CreateIsNotNull(Get(IsWritten)),
              *Last = Get(LastByte);
        G.require(
            B.CreateICmpSGT(Get(FirstByte), B.CreateSelect(Writes, load(B, Any),
                                                           load(B, Written))));
        G.branch();
        B.CreateStore(F.max(load(B, Any), Last), Any);
        B.CreateStore(B.CreateSelect(Writes, Last, load(B, Written)), Written);
      });
    });
  }

private:
  Value *field(Value *Entry, Field Which) {
    return B.CreateGEP(ArrayType::get(B.getInt64Ty(), Fields), Start,
                       {Entry, B.getInt64(Which)});
  }

  void addRow(const Array &A, Value *Base, const std::vector<Poly> &Row) {
    isl::set Cells = A.Touched;
    unsigned D = 0;
    for (const Array::Lookup &Table : A.Tables) {
      Poly Offset = Table.Offset;
      for (unsigned N = 0; N < Table.Rank; ++N, ++D) {
        Offset += Row[D] * A.Strides[D];
        Cells = between(Cells, Row[D], counter(D), Row[D]);
      }
      Base = B.CreateAlignedLoad(
          B.getPtrTy(), B.CreatePtrAdd(Base, F.valueOf(Offset)), Align(1));
    }
    Value *Address = B.CreatePtrToInt(B.CreateFreeze(Base), B.getInt64Ty());
    Limits Sum{Address, G.add(Address, B.getInt64(A.Unit - 1))};
    for (; D < A.Strides.size(); ++D)
      addTerm(F, G, Sum, A.Strides[D], limitsOf(F, Cells, counter(D)));
    G.branch();
    add({Sum, A.IsStoredTo});
  }

  Frame &F;
  IRBuilder<> &B;
  Guard &G;
  Value *Start;
  AllocaInst *Count;
};

} // namespace

void checkRows(Frame &F, Guard &G, const std::set<ArrayId> &Arrays,
               const std::vector<Bytes> &Others, uint64_t ScratchLimit) {
  if (ScratchLimit == 0)
    throw Refusal{Why::NeedsScratch};
  IRBuilder<> &B = F.B;
  G.blame("the table has too many rows to check, for the work in each");
  Value *One = B.getInt64(1), *Most = B.getInt64(Others.size());
  for (ArrayId Id : Arrays) {
    const Array &A = F.P.M.Arrays[Id];
    Value *Rows = One;
    for (unsigned D = 0; D < A.tableRank(); ++D) {
      Limits Index = limitsOf(F, A.Touched, counter(D));
      Rows = G.multiply(
          Rows, F.max(G.add(B.CreateSub(Index.Most, Index.Least), One), One));
    }
    Most = G.add(Most, Rows);
  }
  G.require(B.CreateICmpSLE(
      Most,
      B.getInt64(std::min<uint64_t>(ScratchLimit, INT_MAX) / EntryBytes)));
  if (!F.P.Thresholds.empty()) {
    const Part &Main = F.P.Thresholds[0].Work.Main;
    Value *Work = One;
    for (unsigned D = 0; D < Main.Domain.tuple_dim(); ++D)
      Work = B.CreateMul(Work, F.extentOf(Main, counter(D)));
    G.require(
        B.CreateICmpUGE(Work, B.CreateMul(Most, B.getInt64(LeastWorkPerRow))));
  }
  G.branch();
  Value *Start = allocate(F, B.CreateMul(Most, B.getInt64(EntryBytes)));
  G.blame("malloc failed");
  G.require(B.CreateIsNotNull(Start));
  G.branch();

  BasicBlock *Overlap = F.newBlock("overlap");
  Guard Inside = G.failingTo(Overlap);
  Inside.blame("a row of a table overlaps another row or array");
  RowList List(F, Start, Inside);
  for (const Bytes &Range : Others)
    List.add(Range);
  for (ArrayId Id : Arrays)
    List.addRows(Id);
  List.sortAndCheck();
  deallocate(F, Start);

  IRBuilderBase::InsertPointGuard Restore(B);
  B.SetInsertPoint(Overlap);
  deallocate(F, Start);
  B.CreateBr(F.C.fail());
}

} // namespace facet
