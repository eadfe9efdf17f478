// Each lane of a gang loads the fields of its own record. It takes several at
// once, and a transposition sorts them into vectors:
//
//   x' = p[j:j+8].x; y' = p[j:j+8].y   =>   x', y' = transpose(p[j:j+8].xy)
//
// Loads move up to the first of their bundle, and stores down to the last.
// Legal if none passes an access that may touch its bytes, unless both load.

#include "gang/Gang.h"

#include "detect/Instructions.h"
#include "gang/Stretches.h"

using namespace llvm;

namespace facet {
namespace {

struct Touch {
  Instruction *I;
  Owner Array;
  Value *Root;
  int64_t Offset;
  /// Its place in the block; for a load, the earliest that it may take.
  size_t Time;

  bool isStore() const { return isa<StoreInst>(I); }
  /// The guard keeps different arrays apart.
  bool mayMeet(const Touch &Other) const {
    return (isStore() || Other.isStore()) && Array == Other.Array &&
           (Root != Other.Root || (Offset < Other.Offset + bytesOf(*Other.I) &&
                                   Other.Offset < Offset + bytesOf(*I)));
  }
};

class Bundler {
public:
  Bundler(const Gang &G, BasicBlock &Block,
          DenseMap<const Instruction *, Bundle> &Found)
      : G(G), Found(Found) {
    for (Instruction &I : Block)
      if (isa<LoadInst, StoreInst>(I) && !G.Serial.has(&I)) {
        auto [Root, Offset] = rootOf(I);
        All.push_back({&I, G.ownerOf(objectOf(I)), Root, Offset, All.size()});
      }
  }

  void run(bool OfStores) {
    // A cell that is used again belongs to the next layer.
    MapVector<std::pair<Value *, Type *>,
              std::vector<std::map<int64_t, Touch *>>>
        Layers;
    for (Touch &T : All) {
      Type *Cell = getLoadStoreType(T.I);
      if (T.isStore() != OfStores ||
          !(Cell->isFloatTy() || Cell->isDoubleTy()) ||
          G.Private.contains(T.I) || G.isContiguous(*T.I) ||
          G.addressOf(*T.I).Kind == LaneShape::Uniform)
        continue;
      auto &Own = Layers[{T.Root, Cell}];
      if (none_of(Own, [&](auto &Layer) {
            return Layer.try_emplace(T.Offset, &T).second;
          }))
        Own.push_back({{T.Offset, &T}});
    }
    for (const auto &Own : Layers.values())
      for (const auto &Layer : Own)
        cut(to_vector(make_second_range(Layer)));
  }

private:
  void cut(ArrayRef<Touch *> Sorted) {
    while (!Sorted.empty()) {
      size_t Count = Bundle::MostBytes / bytesOf(*Sorted[0]->I);
      while (Count > 1 &&
             (Count > Sorted.size() || !tryAdd(Sorted.take_front(Count))))
        Count /= 2;
      Sorted = Sorted.drop_front(Count);
    }
  }

  bool tryAdd(ArrayRef<Touch *> Members) {
    const Touch &Lowest = *Members[0];
    auto Times = map_range(Members, std::mem_fn(&Touch::Time));
    size_t Time = Lowest.isStore() ? *max_element(Times) : *min_element(Times);
    Bundle New{.Place = All[Time].I};
    for (auto [N, M] : enumerate(Members)) {
      auto [From, To] = std::minmax(M->Time, Time);
      if (M->Offset !=
              Lowest.Offset + static_cast<int64_t>(N) * bytesOf(*M->I) ||
          any_of(All, [&](const Touch &Other) {
            return From < Other.Time && Other.Time < To && M->mayMeet(Other);
          }))
        return false;
      New.Members.push_back(M->I);
    }
    for (Touch *M : Members) {
      Found[M->I] = New;
      M->Time = std::min(M->Time, Time);
    }
    return true;
  }

  const Gang &G;
  DenseMap<const Instruction *, Bundle> &Found;
  std::vector<Touch> All;
};

} // namespace

DenseMap<const Instruction *, Bundle> findBundles(const Gang &G) {
  DenseMap<const Instruction *, Bundle> Found;
  for (BasicBlock *Block : G.Values.Blocks) {
    Bundler Own(G, *Block, Found);
    // The stores must know where the loads have gone.
    Own.run(false);
    Own.run(true);
  }
  return Found;
}

} // namespace facet
