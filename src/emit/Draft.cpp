// A nest whose exits have become alarms may do work that the source never
// reaches. So it reads only memory that the guard has probed, and writes only
// to copies. If no alarm goes off, the source would have stored just the cells
// that the nest has, and those go back. Otherwise the flags and errno are put
// back instead, and the original runs.
//
// A copy keeps the strides and the alignment of its array. An array with a
// table of rows gets a copy of the table, which leads to copies of the rows.

#include "emit/Draft.h"

#include "detect/Operations.h"
#include "emit/Errno.h"
#include "emit/Gates.h"
#include "emit/Race.h"
#include "emit/Rows.h"
#include "emit/Runtime.h"
#include "runtime/Draft.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned Odds = 10000;

Value *lengthOf(IRBuilder<> &B, const Limits &Bytes) {
  return B.CreateAdd(B.CreateSub(Bytes.Most, Bytes.Least), B.getInt64(1));
}

/// The whole cache lines that the bytes lie in.
Value *roomFor(IRBuilder<> &B, const Limits &Bytes) {
  return lengthOf(B, {B.CreateAnd(Bytes.Least, -uint64_t(CacheLine)),
                      B.CreateOr(Bytes.Most, CacheLine - 1)});
}

bool isDrafted(const Array &A) {
  return A.Kind == Array::Memory && !A.LocalTo && A.IsStoredTo;
}

Value *addressOf(Frame &F, const Array &A, Value *Base,
                 const std::vector<Poly> &Cell) {
  Poly Offset = A.Tables.empty() ? 0 : A.Tables[0].Offset;
  for (auto [D, Stride] : enumerate(A.Strides)) {
    Offset += Cell[D] * Stride;
    if (D + 1 == A.tableRank())
      Base = F.B.CreateAlignedLoad(
          F.B.getPtrTy(),
          F.B.CreatePtrAdd(Base, F.valueOf(std::exchange(Offset, 0))),
          Align(1));
  }
  return F.B.CreatePtrAdd(Base, F.valueOf(Offset));
}

} // namespace

GlobalVariable *addHistory(Frame &F) {
  Type *Bytes = ArrayType::get(F.B.getInt8Ty(), draft::HistoryBytes);
  auto *History = new GlobalVariable(
      *F.function().getParent(), Bytes, false, GlobalValue::PrivateLinkage,
      Constant::getNullValue(Bytes), "facet.drafts");
  History->setAlignment(Align(4));
  return History;
}

Draft::Draft(Frame &F, Guard &G) : F(F), G(G) {
  IRBuilder<> &B = F.B;
  History = addHistory(F);
  State = F.stackSlot(ArrayType::get(B.getInt8Ty(), draft::StateBytes));
  Value *Chosen =
      callRuntime(B, "draft.begin", B.getInt32Ty(), {History, State});
  for (auto [Other, Cause] :
       {std::pair(draft::Choice::Waiting,
                  "its last calls left the loops early"),
        {draft::Choice::Trapping,
         "floating-point traps are on, and it may leave the loops early"}}) {
    G.blame(Cause);
    G.require(B.CreateICmpNE(Chosen, B.getInt32(static_cast<int>(Other))));
  }
  G.branch();
}

Value *Draft::measure(std::map<ArrayId, Limits> Spans) {
  IRBuilder<> &B = F.B;
  Extents = std::move(Spans);
  // Each part has been probed, so it is no larger than the address space.
  Used = F.variable(B.getInt64(0));
  auto Update = [&](AllocaInst *Slot, auto Step) {
    B.CreateStore(Step(B.CreateLoad(B.getInt64Ty(), Slot)), Slot);
  };
  auto Count = [&](const Limits &Bytes) {
    G.blame("a row or an array is empty");
    G.require(B.CreateICmpSLE(Bytes.Least, Bytes.Most));
    Update(Used, [&](Value *Sum) { return G.add(Sum, roomFor(B, Bytes)); });
    G.branch();
  };
  for (auto [Id, A] : enumerate(F.P.M.Arrays)) {
    if (A.Kind == Array::Memory && !A.Tables.empty()) {
      AllocaInst *Least = F.variable(B.getInt64(INT64_MAX)),
                 *Most = F.variable(B.getInt64(0));
      forEachRow(F, G, Id, [&](const Row &R) {
        requireReadable(F, G, R);
        if (!isDrafted(A))
          return;
        Count(R);
        Value *Entry = B.CreatePtrToInt(R.Entry, B.getInt64Ty());
        Value *End = B.CreateAdd(
            Entry,
            B.getInt64(F.function().getDataLayout().getPointerSize() - 1));
        Update(Least, [&](Value *Old) { return F.min(Old, Entry); });
        Update(Most, [&](Value *Old) { return F.max(Old, End); });
      });
      if (isDrafted(A))
        Extents[Id] = {B.CreateLoad(B.getInt64Ty(), Least),
                       B.CreateLoad(B.getInt64Ty(), Most)};
    }
    if (isDrafted(A))
      Count(Extents.at(Id));
  }
  return B.CreateLoad(B.getInt64Ty(), Used);
}

/// Returns what stands for the pointer, from which the bytes are reached.
Value *Draft::copy(const Limits &Bytes, Value *Original) {
  IRBuilder<> &B = F.B;
  Value *Start = B.CreateLoad(B.getInt64Ty(), Used);
  B.CreateStore(B.CreateAdd(Start, roomFor(B, Bytes)), Used);
  Value *To = B.CreatePtrAdd(
      Block, B.CreateAdd(Start, B.CreateAnd(Bytes.Least, CacheLine - 1)));
  Value *Back =
      B.CreateSub(B.CreatePtrToInt(Original, B.getInt64Ty()), Bytes.Least);
  callRuntime(B, "draft.copy", B.getVoidTy(),
              {To, B.CreatePtrAdd(Original, B.CreateNeg(Back)),
               F.asWord(lengthOf(B, Bytes))});
  return B.CreatePtrAdd(To, Back);
}

void Draft::open(Value *Memory) {
  IRBuilder<> &B = F.B;
  Block = Memory;
  B.CreateStore(B.getInt64(0), Used);
  for (const auto &[Id, Bytes] : Extents) {
    Value *Original = Originals[Id] = F.Arrays[Id].Base,
          *Own = copy(Bytes, Original);
    if (!F.P.M.Arrays[Id].Tables.empty()) {
      // The guard has been this way, so nothing overflows.
      BasicBlock *Never = F.newBlock("never");
      IRBuilder<>(Never).CreateUnreachable();
      Guard Sure(F, Never, nullptr);
      forEachRow(F, Sure, Id, [&](const Row &R) {
        Value *Pointer = B.CreateAlignedLoad(B.getPtrTy(), R.Entry, Align(1));
        B.CreateAlignedStore(
            copy(R, Pointer),
            B.CreatePtrAdd(Own,
                           B.CreatePtrDiff(B.getInt8Ty(), R.Entry, Original)),
            Align(1));
      });
    }
    F.Arrays[Id].Base = Own;
  }
  // LLVM may have taken an exit for proof that a call cannot fail.
  if (F.Errno || any_of(F.Table.Operations, [](const Instruction *I) {
        return classOf(*I) == OpClass::Call;
      }))
    Errno = B.CreateLoad(B.getInt32Ty(), errnoAddress(F.B));
  F.Alarm = F.stackSlot(B.getInt8Ty());
  B.CreateStore(B.getInt8(false), F.Alarm);
}

void Draft::giveBack(ArrayId Id) {
  const Array &A = F.P.M.Arrays[Id];
  isl::set Stored = isl::set::empty(A.Touched.space());
  for (const Statement &S : F.P.M.Statements)
    if (S.Target->Id == Id)
      Stored = Stored.unite(S.Domain.apply(S.Target->Cells));
  if (Stored.is_empty())
    return;
  F.forEachPoint(simplified(Stored), 0, [&](const std::vector<Poly> &Cell) {
    Value *Content = F.B.CreateAlignedLoad(
        F.B.getIntNTy(8 * A.Unit), addressOf(F, A, F.Arrays[Id].Base, Cell),
        Align(1));
    F.B.CreateAlignedStore(Content, addressOf(F, A, Originals.at(Id), Cell),
                           Align(1));
  });
}

void Draft::close(function_ref<void()> Release) {
  IRBuilder<> &B = F.B;
  Value *IsKept = isQuiet(F);
  F.ifThen(
      IsKept,
      [&] {
        for_each(make_first_range(Originals),
                 [&](ArrayId Id) { giveBack(Id); });
      },
      [&] {
        if (Errno)
          B.CreateStore(Errno, Errno->getPointerOperand());
        if (F.P.Race)
          withdrawFromRace(F);
      });
  callRuntime(
      B, "draft.end", B.getVoidTy(),
      {History, State, B.CreateZExt(B.CreateNot(IsKept), B.getInt32Ty())});
  Release();
  G.blame("the data made it leave the loops early");
  G.require(IsKept);
  G.branch();
}

void raiseAlarm(Frame &F, Value *Condition) {
  IRBuilder<> &B = F.B;
  Condition = B.CreateFreeze(Condition);
  F.seldom(Condition->getType()->isVectorTy() ? B.CreateOrReduce(Condition)
                                              : Condition,
           Odds, [&] {
             B.CreateStore(B.getInt8(true), F.Alarm)
                 ->setAtomic(AtomicOrdering::Monotonic);
           });
}

Value *isQuiet(Frame &F) {
  LoadInst *Load = F.B.CreateLoad(F.B.getInt8Ty(), F.Alarm);
  Load->setAtomic(AtomicOrdering::Monotonic);
  return F.B.CreateIsNull(Load);
}

} // namespace facet
