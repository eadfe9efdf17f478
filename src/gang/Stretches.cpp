#include "gang/Stretches.h"

#include "detect/Instructions.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace facet {
namespace {

bool isRehearsed(const Gang &G, Instruction &Access) {
  LaneShape::Kinds Kind = G.addressOf(Access).Kind;
  if (G.Private.contains(&Access))
    return Kind == LaneShape::Uniform;
  // Other loads from the tail's arrays are known to meet no store.
  return Kind != LaneShape::Varying && !G.Serial.has(&Access) &&
         !(G.Values.L.contains(&Access) && G.Serial.owns(objectOf(Access)));
}

} // namespace

std::pair<Value *, int64_t> rootOf(Instruction &Access) {
  int64_t Offset = 0;
  Value *Root = GetPointerBaseWithConstantOffset(
      getLoadStorePointerOperand(&Access), Offset, Access.getDataLayout());
  return {Root, Offset};
}

std::vector<Stretch> stretchesOf(const Gang &G, BasicBlock &Block) {
  // The loads, then the stores; each by its root and whether it is private.
  MapVector<std::pair<Value *, unsigned>, std::vector<Stretch>> Found[2];
  for (Instruction &I : Block) {
    if (!isa<LoadInst, StoreInst>(I) ||
        (!G.Scanned.contains(&I) && !isRehearsed(G, I)))
      continue;
    Stretch New{.Object = objectOf(I),
                .Bytes = bytesOf(I),
                .IsStore = isa<StoreInst>(I),
                .IsPrivate = G.Private.contains(&I),
                .IsScanned = G.Scanned.contains(&I)};
    std::tie(New.Root, New.Offset) = rootOf(I);
    std::pair Key(New.Root, unsigned(New.IsPrivate));
    auto IsSame = [&](const Stretch &Other) {
      return Other.Offset == New.Offset && Other.Bytes == New.Bytes;
    };
    if (any_of(Found[true][Key], IsSame))
      continue;
    if (New.IsStore && !New.IsPrivate)
      erase_if(Found[false][Key], IsSame);
    Found[New.IsStore][Key].push_back(New);
  }
  std::vector<Stretch> Stretches;
  for (auto &OfKind : Found)
    for (std::vector<Stretch> &Alike : make_second_range(OfKind)) {
      std::ranges::stable_sort(Alike, {}, &Stretch::Offset);
      for (const Stretch &S : Alike)
        if (Stretch *Last = &S == Alike.data() ? nullptr : &Stretches.back();
            Last && S.Offset <= Last->Offset + Last->Bytes &&
            (!S.IsPrivate || (S.Offset - Last->Offset) % S.Bytes == 0))
          Last->Bytes =
              std::max(Last->Bytes, S.Offset + S.Bytes - Last->Offset);
        else
          Stretches.push_back(S);
    }
  return Stretches;
}

} // namespace facet
