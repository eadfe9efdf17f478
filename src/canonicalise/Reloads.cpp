// For fear of overlap, the source loads a cell again after each store:
//
//   t[0] = u[j] * u[j]; t[1] = -u[j]   =>   x = u[j]; t[0] = x * x; t[1] = -x
//
// A gang pays much for each load. Its guard checks that different objects are
// apart, so LLVM's own pass is told that they are.

#include "canonicalise/Passes.h"
#include "detect/Instructions.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"

using namespace llvm;

namespace facet {

void mergeReloads(Clone &C) {
  constexpr unsigned MostObjects = 128;
  Function &Fn = C.function();
  MDBuilder Notes(Fn.getContext());
  MDNode *Domain = Notes.createAnonymousAliasScopeDomain();
  MapVector<Value *, Metadata *> Scopes;
  std::vector<std::pair<WeakVH, MDNode *>> Types;
  std::vector<std::pair<WeakVH, WeakTrackingVH>> Loads;
  for (Instruction &I : instructions(Fn)) {
    if (!isa<LoadInst, StoreInst>(I))
      continue;
    // Types may hold only within one of the calls that have been inlined.
    Types.emplace_back(&I, I.getMetadata(LLVMContext::MD_tbaa));
    I.setAAMetadata(AAMDNodes());
    if (isa<LoadInst>(I))
      Loads.emplace_back(&I, &I);
    if (Value *Object = objectOf(I);
        Object && C.isInvariant(Object) && !Scopes.contains(Object))
      Scopes[Object] = Notes.createAnonymousAliasScope(Domain);
  }
  if (Scopes.size() > MostObjects)
    throw Refusal{Why::TooLarge,
                  "more than " + std::to_string(MostObjects) + " arrays"};
  for (Value *Access : make_first_range(Types))
    if (auto *I = cast<Instruction>(Access);
        Metadata *Own = Scopes.lookup(objectOf(*I))) {
      SmallVector<Metadata *> Others(Scopes.values());
      erase(Others, Own);
      I->setMetadata(LLVMContext::MD_alias_scope,
                     MDNode::get(Fn.getContext(), Own));
      I->setMetadata(LLVMContext::MD_noalias,
                     MDNode::get(Fn.getContext(), Others));
    }
  C.analyses().clear(Fn, Fn.getName());
  EarlyCSEPass(true).run(Fn, C.analyses());
  C.analyses().clear(Fn, Fn.getName());
  for (const auto &[Access, Type] : Types)
    if (auto *I = cast_or_null<Instruction>(Access)) {
      I->setAAMetadata(AAMDNodes());
      I->setMetadata(LLVMContext::MD_tbaa, Type);
    }
  for (const auto &[Before, After] : Loads)
    if (auto *Kept = dyn_cast_or_null<LoadInst>(After); Kept && !Before)
      Kept->setMetadata(ReloadedMark, MDNode::get(Fn.getContext(), {}));
  C.refresh();
}

} // namespace facet
