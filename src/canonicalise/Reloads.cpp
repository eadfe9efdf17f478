// For fear of overlap, the source loads a cell again after each store, and
// stores each value that a cell takes on its way:
//
//   t[0] = u[j]; v[j] = 0; t[0] *= u[j]   =>   x = u[j]; v[j] = 0; t[0] = x * x
//
// A gang pays much for each access. Its guard checks that different objects are
// apart, so LLVM's own pass is told that they are.

#include "canonicalise/Passes.h"
#include "detect/Instructions.h"
#include "detect/Uses.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"

using namespace llvm;

namespace facet {
namespace {

/// A load or a store, as the source has it.
struct Access {
  /// Null once it has gone.
  WeakVH Own;
  /// What it loads or stores. Null once nothing computes that.
  WeakTrackingVH Content;
  bool IsStore;
  const Value *Object;
  const BasicBlock *Header;
  MDNode *Type;
};

/// A callee counts from the member that it is passed, and its caller from the
/// whole record. EarlyCSE takes those for different cells.
void joinOffsets(Instruction &I) {
  Use &Address = I.getOperandUse(isa<StoreInst>(I));
  int64_t Offset = 0;
  Value *Root =
      GetPointerBaseWithConstantOffset(Address, Offset, I.getDataLayout());
  if (auto *Last = dyn_cast<GetElementPtrInst>(Address);
      Last && Last != Root && Last->getPointerOperand() != Root) {
    IRBuilder<> B(Last);
    Address = B.CreatePtrAdd(Root, B.getInt64(Offset));
  }
}

void declareApart(ArrayRef<Access> All, const Clone &C) {
  constexpr unsigned MostObjects = 128;
  LLVMContext &Context = C.function().getContext();
  MDBuilder Notes(Context);
  MDNode *Domain = Notes.createAnonymousAliasScopeDomain();
  MapVector<const Value *, Metadata *> Scopes;
  for (const Access &A : All)
    if (A.Object && C.isInvariant(A.Object) && !Scopes.contains(A.Object))
      Scopes[A.Object] = Notes.createAnonymousAliasScope(Domain);
  if (Scopes.size() > MostObjects)
    throw Refusal{Why::TooLarge,
                  "more than " + std::to_string(MostObjects) + " arrays"};
  for (const Access &A : All) {
    auto *I = cast<Instruction>(A.Own);
    // Types may hold only within one of the calls that have been inlined.
    I->setAAMetadata(AAMDNodes());
    if (Metadata *Own = Scopes.lookup(A.Object)) {
      SmallVector<Metadata *> Others(Scopes.values());
      erase(Others, Own);
      I->setMetadata(LLVMContext::MD_alias_scope, MDNode::get(Context, Own));
      I->setMetadata(LLVMContext::MD_noalias, MDNode::get(Context, Others));
    }
  }
}

/// Whether a stored value needs no more of this store. Arithmetic on reals must
/// still raise its flags, and a load must still show the guard its cell.
bool outlives(Value &Content, const StoreInst *Store) {
  if (!isa<LoadInst>(Content) &&
      !(isa<Instruction>(Content) && Content.getType()->isFloatingPointTy()))
    return true;
  return any_of(computedFrom(Content,
                             [&](User *U) {
                               return U != Store &&
                                      !isa<SelectInst, PHINode>(U);
                             }),
                [&](Value *V) { return isa<StoreInst>(V); });
}

/// Drops each store whose cell the block overwrites before it can be read.
void dropOverwritten(BasicBlock &Block, BatchAAResults &Aliases) {
  // The stores further on, with no load of their cells in between.
  SmallVector<StoreInst *> Later;
  for (Instruction &I : make_early_inc_range(reverse(Block)))
    if (auto *Store = dyn_cast<StoreInst>(&I)) {
      if (none_of(Later, [&](StoreInst *Other) {
            return Other->getPointerOperand() == Store->getPointerOperand() &&
                   Other->isSameOperationAs(
                       Store, Instruction::CompareIgnoringAlignment);
          }))
        Later.push_back(Store);
      else if (outlives(*Store->getValueOperand(), Store))
        Store->eraseFromParent();
    } else if (I.mayReadFromMemory()) {
      erase_if(Later, [&](StoreInst *Other) {
        return isRefSet(Aliases.getModRefInfo(&I, MemoryLocation::get(Other)));
      });
    }
}

/// Marks the accesses that stand for others, and counts what has gone.
void recordMerges(ArrayRef<Access> All, Clone &C) {
  MDNode *Mark = MDNode::get(C.function().getContext(), {});
  SmallPtrSet<const Value *, 8> Thinned;
  for (const Access &A : All) {
    if (A.Own)
      continue;
    Clone::Accesses &Count = C.Merged[A.Header];
    ++(A.IsStore ? Count.Stores : Count.Loads);
    if (A.IsStore && !(A.Content && outlives(*A.Content, nullptr)))
      throw Refusal{Why::NoGain, "a store that has no effect"};
    if (A.IsStore)
      Thinned.insert(A.Object);
    else if (auto *Kept = dyn_cast_or_null<LoadInst>(A.Content))
      Kept->setMetadata(MergedMark, Mark);
  }
  for (const Access &A : All)
    if (auto *I = cast_or_null<Instruction>(A.Own)) {
      I->setAAMetadata(AAMDNodes());
      I->setMetadata(LLVMContext::MD_tbaa, A.Type);
      if (Thinned.contains(A.Object))
        I->setMetadata(MergedMark, Mark);
    }
}

} // namespace

void mergeReloads(Clone &C) {
  Function &Fn = C.function();
  std::vector<Access> All;
  for (Instruction &I : instructions(Fn))
    if (isa<LoadInst, StoreInst>(I)) {
      const Loop *L = C.Loops.getLoopFor(I.getParent());
      if (L)
        joinOffsets(I);
      All.push_back({&I, isa<StoreInst>(I) ? I.getOperand(0) : &I,
                     isa<StoreInst>(I), objectOf(I),
                     L ? L->getHeader() : nullptr,
                     I.getMetadata(LLVMContext::MD_tbaa)});
    }
  declareApart(All, C);
  C.analyses().clear(Fn, Fn.getName());
  EarlyCSEPass(true).run(Fn, C.analyses());
  BatchAAResults Aliases(C.analyses().getResult<AAManager>(Fn));
  for (BasicBlock &Block : Fn)
    dropOverwritten(Block, Aliases);
  C.analyses().clear(Fn, Fn.getName());
  recordMerges(All, C);
  C.refresh();
}

} // namespace facet
