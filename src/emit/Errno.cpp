#include "emit/Errno.h"

#include "detect/Attributes.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace facet {
namespace {

/// The record is an array of i64: a lock, the code, then the timestamp.
constexpr unsigned CodeField = 1, FirstStampField = 2;

/// void note(record, errno, stamp...): keeps the later failure; clears errno.
Function *noteFunction(Function &Caller, unsigned Length) {
  Module &M = *Caller.getParent();
  IRBuilder<> B(M.getContext());
  SmallVector<Type *> Types(2, B.getPtrTy());
  Types.append(Length, B.getInt64Ty());
  Function *Fn = Function::Create(
      FunctionType::get(B.getVoidTy(), Types, false),
      GlobalValue::InternalLinkage, Caller.getName() + ".errno", M);
  inheritAttributes(Caller, *Fn);
  Fn->removeFnAttr(Attribute::Hot);
  Fn->addFnAttr(Attribute::Cold);
  auto NewBlock = [&] { return BasicBlock::Create(M.getContext(), "", Fn); };
  BasicBlock *Entry = NewBlock(), *Wait = NewBlock(), *Locked = NewBlock();
  Value *Record = Fn->getArg(0), *Errno = Fn->getArg(1);
  auto Field = [&](unsigned N) {
    return B.CreateConstGEP1_32(B.getInt64Ty(), Record, N);
  };
  BranchInst::Create(Wait, Entry);
  B.SetInsertPoint(Wait);
  Value *Held = B.CreateAtomicRMW(AtomicRMWInst::Xchg, Record, B.getInt32(1),
                                  Align(4), AtomicOrdering::Acquire);
  B.CreateCondBr(B.CreateIsNull(Held), Locked, Wait);

  B.SetInsertPoint(Locked);
  SmallVector<Value *> Old,
      New{B.CreateSExt(B.CreateLoad(B.getInt32Ty(), Errno), B.getInt64Ty())};
  for (Argument &Stamp : drop_begin(Fn->args(), 2))
    New.push_back(&Stamp);
  for (unsigned N = 0; N < New.size(); ++N)
    Old.push_back(B.CreateLoad(B.getInt64Ty(), Field(CodeField + N)));
  Value *IsLater = B.getTrue();
  for (unsigned N = New.size(); N-- > 1;)
    IsLater = B.CreateSelect(B.CreateICmpEQ(New[N], Old[N]), IsLater,
                             B.CreateICmpSGT(New[N], Old[N]));
  for (unsigned N = 0; N < New.size(); ++N)
    B.CreateStore(B.CreateSelect(IsLater, New[N], Old[N]),
                  Field(CodeField + N));
  B.CreateAlignedStore(B.getInt32(0), Record, Align(4))
      ->setAtomic(AtomicOrdering::Release);
  B.CreateStore(B.getInt32(0), Errno);
  B.CreateRetVoid();
  return Fn;
}

} // namespace

Value *errnoAddress(IRBuilder<> &B) {
  CallInst *Call =
      B.CreateCall(B.GetInsertBlock()->getModule()->getOrInsertFunction(
          "__errno_location", B.getPtrTy()));
  Call->setDoesNotThrow();
  return Call;
}

void watchingErrno(Frame &F, function_ref<void()> Code) {
  if (!F.Errno)
    return Code();
  Value *Outer = std::exchange(F.Errno, errnoAddress(F.B));
  Value *Before = F.B.CreateLoad(F.B.getInt32Ty(), F.Errno);
  F.B.CreateStore(F.B.getInt32(0), F.Errno);
  Code();
  F.B.CreateStore(Before, F.Errno);
  F.Errno = Outer;
}

void trackingFailures(Frame &F, function_ref<void()> Code) {
  if (!F.Errno)
    return Code();
  IRBuilder<> &B = F.B;
  // Timestamps are not negative, so any failure is later than this record.
  Type *Record =
      ArrayType::get(B.getInt64Ty(), FirstStampField + 2 * F.P.M.depth() + 1);
  F.LastFailure = F.stackSlot(Record);
  B.CreateStore(Constant::getNullValue(Record), F.LastFailure);
  watchingErrno(F, Code);
  Value *Last = B.CreateLoad(
      B.getInt64Ty(),
      B.CreateConstGEP1_32(B.getInt64Ty(), F.LastFailure, CodeField));
  F.ifThen(B.CreateIsNotNull(Last), [&] {
    B.CreateStore(B.CreateTrunc(Last, B.getInt32Ty()), F.Errno);
  });
}

void noteFailure(Frame &F, const std::vector<Poly> &Timestamp) {
  IRBuilder<> &B = F.B;
  F.ifThen(B.CreateIsNotNull(B.CreateLoad(B.getInt32Ty(), F.Errno)), [&] {
    SmallVector<Value *> Arguments{F.LastFailure, F.Errno};
    for (const Poly &Stamp : Timestamp)
      Arguments.push_back(F.valueOf(Stamp));
    if (!F.NoteFailure)
      F.NoteFailure = noteFunction(F.function(), Timestamp.size());
    B.CreateCall(F.NoteFailure, Arguments);
  });
}

} // namespace facet
