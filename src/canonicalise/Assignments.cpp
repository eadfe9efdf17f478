// Writes out an assignment that flang has left to its library:
//
//   u(0, :) = u(n, :)   =>   if (the shapes differ) fail
//                            for j: t[j] = u[j][n]
//                            for j: u[j][0] = t[j]
//
// The temporary is a local array, which goes if the two sides do not overlap.
// With equal shapes, an allocatable array keeps its storage and its bounds.

#include "detect/Assignments.h"
#include "canonicalise/Passes.h"
#include "detect/Uses.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

using descriptor::offsetOf;

struct Section {
  Value *Base;
  /// In bytes.
  SmallVector<Value *> Strides;
};

class Expander {
public:
  Expander(CallInst &Call, const Assignment &A, Clone &C)
      : Call(Call), A(A), C(C), B(&Call),
        PartBytes(A.Part->getPrimitiveSizeInBits() / 8) {}

  void run() {
    for (unsigned D = 0; D < A.Rank; ++D) {
      Extents.push_back(stored(A.Right, offsetOf(descriptor::Extent, D)));
      require(B.CreateICmpSGT(Extents[D], B.getInt64(0)));
    }
    Section From = sectionOf(A.Right),
            To = A.Left.empty() ? allocatable() : sectionOf(A.Left);
    Section Between{nullptr, denseStrides(Extents)};
    Between.Base = B.CreateAlloca(
        B.getInt8Ty(), B.CreateMul(Between.Strides.back(), Extents.back()));
    copy(Between, From);
    BasicBlock *Innermost = copy(To, Between);
    if (!A.Left.empty() && (A.Rank > 1 || !isa<Constant>(To.Strides[0])))
      C.Assigning.insert(Innermost);
    if (A.Left.empty())
      shareLowerBounds();
    for (const Assignment::Fields *All : {&A.Left, &A.Right})
      for (StoreInst *Store : make_second_range(*All))
        cast<Instruction>(C.copyOf(Store))->eraseFromParent();
    Call.eraseFromParent();
  }

private:
  Value *stored(const Assignment::Fields &All, int64_t Offset) const {
    return cast<StoreInst>(C.copyOf(All.at(Offset)))->getValueOperand();
  }

  Value *loaded(Type *T, int64_t Offset) {
    return B.CreateLoad(
        T, B.CreateConstGEP1_64(B.getInt8Ty(), Call.getArgOperand(0), Offset));
  }

  void require(Value *Test) {
    if (match(Test, m_One()))
      return;
    SplitBlockAndInsertIfThen(B.CreateNot(Test), Call.getIterator(), false,
                              nullptr, nullptr, nullptr, C.fail());
    B.SetInsertPoint(&Call);
  }

  void requireEqual(Value *X, Value *Y) {
    if (X != Y)
      require(B.CreateICmpEQ(X, Y));
  }

  SmallVector<Value *> denseStrides(ArrayRef<Value *> Lengths) {
    SmallVector<Value *> Strides{B.getInt64(PartBytes * A.Parts)};
    for (Value *Length : Lengths.drop_back())
      Strides.push_back(B.CreateNSWMul(Strides.back(), Length));
    return Strides;
  }

  /// flang's loops over a contiguous argument count its strides in elements.
  /// The model must see the same stride in both.
  bool isCountedInElements(Value *Stride) const {
    return !isa<Constant>(Stride) &&
           any_of(computedFrom(*Stride, IsaPred<MulOperator>), [&](Value *V) {
             return any_of(V->users(), [&](User *U) {
               return match(U, m_AShr(m_Specific(V), m_SpecificInt(scale())));
             });
           });
  }

  uint64_t scale() const { return Log2_64(PartBytes * A.Parts); }

  Value *advance(Value *Pointer, Value *Count, Value *Stride) {
    Value *Bytes = B.CreateNSWMul(Count, Stride);
    if (InElements.contains(Stride))
      Bytes = B.CreateShl(B.CreateAShr(Bytes, scale()), scale());
    return B.CreatePtrAdd(Pointer, Bytes);
  }

  Section sectionOf(const Assignment::Fields &All) {
    Section S{stored(All, descriptor::Base)};
    require(B.CreateIsNotNull(S.Base));
    requireEqual(stored(All, descriptor::ElementBytes),
                 B.getInt64(PartBytes * A.Parts));
    requireEqual(stored(All, descriptor::TypeCode),
                 stored(A.Right, descriptor::TypeCode));
    for (unsigned D = 0; D < A.Rank; ++D) {
      requireEqual(stored(All, offsetOf(descriptor::Extent, D)), Extents[D]);
      Value *Stride =
          S.Strides.emplace_back(stored(All, offsetOf(descriptor::Stride, D)));
      if (isCountedInElements(Stride) && InElements.insert(Stride).second)
        require(B.CreateIsNull(B.CreateAnd(Stride, PartBytes * A.Parts - 1)));
    }
    return S;
  }

  /// The source's own loops find its strides from its extents.
  Section allocatable() {
    Value *Base = loaded(B.getPtrTy(), descriptor::Base);
    require(B.CreateIsNotNull(Base));
    for (int64_t Offset : {descriptor::Rank, descriptor::TypeCode})
      requireEqual(loaded(B.getInt8Ty(), Offset), stored(A.Right, Offset));
    SmallVector<Value *> Own;
    for (unsigned D = 0; D < A.Rank; ++D) {
      Own.push_back(loaded(B.getInt64Ty(), offsetOf(descriptor::Extent, D)));
      requireEqual(Own[D], Extents[D]);
    }
    Section S{Base, denseStrides(Own)};
    for (unsigned D = 0; D < A.Rank; ++D)
      requireEqual(loaded(B.getInt64Ty(), offsetOf(descriptor::Stride, D)),
                   S.Strides[D]);
    return S;
  }

  /// Arrays that are assigned whole nearly always have the same bounds. Unless
  /// the model knows that, each copy shifts the grid by an unknown distance.
  void shareLowerBounds() {
    for (unsigned D = 0; D < A.Rank; ++D) {
      int64_t Offset = offsetOf(descriptor::LowerBound, D);
      Value *Bound = stored(A.Right, Offset);
      // An empty dimension starts at 1.
      match(Bound, m_Select(m_Value(), m_One(), m_Value(Bound)));
      C.Alike.emplace_back(loaded(B.getInt64Ty(), Offset), Bound);
    }
  }

  /// Returns the body of its innermost loop.
  BasicBlock *copy(const Section &To, const Section &From) {
    Value *Target = To.Base, *Source = From.Base;
    for (unsigned D = A.Rank; D-- > 0;) {
      auto [Inside, Count] =
          SplitBlockAndInsertSimpleForLoop(Extents[D], B.GetInsertPoint());
      B.SetInsertPoint(Inside);
      B.SetCurrentDebugLocation(Call.getDebugLoc());
      Target = advance(Target, Count, To.Strides[D]);
      Source = advance(Source, Count, From.Strides[D]);
    }
    for (unsigned N = 0; N < A.Parts; ++N)
      B.CreateAlignedStore(
          B.CreateAlignedLoad(A.Part, B.CreateConstGEP1_64(A.Part, Source, N),
                              Align(1)),
          B.CreateConstGEP1_64(A.Part, Target, N), Align(1));
    BasicBlock *Body = B.GetInsertBlock();
    B.SetInsertPoint(&Call);
    return Body;
  }

  CallInst &Call;
  const Assignment &A;
  Clone &C;
  IRBuilder<> B;
  const uint64_t PartBytes;
  SmallVector<Value *> Extents;
  SmallPtrSet<Value *, 4> InElements;
};

} // namespace

void expandAssignments(const Region &R, Clone &C) {
  for (BasicBlock *Block : R.Blocks)
    for (Instruction &I : *Block)
      if (std::optional<Assignment> A = assignmentOf(I); A && C.copyOf(&I))
        Expander(*cast<CallInst>(C.copyOf(&I)), *A, C).run();
}

} // namespace facet
