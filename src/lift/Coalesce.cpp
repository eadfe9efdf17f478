// Leaves SSA form. A sum arrives as several scalars and the copies between
// them, and leaves as one:
//
//   in = 0; for k: { s = in; t = s + a[k]; in = t; out = t }
//   s = 0;  for k: { s = s + a[k] }
//
// Two scalars may share a name unless one is set, to anything but the other,
// while the other's value is still needed.

#include "lift/Lifter.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"

#include <numeric>

using namespace llvm;

namespace facet {
namespace {

class Coalescer {
public:
  Coalescer(Model &M, const std::vector<BasicBlock *> &BlockOf,
            const Function &Fn)
      : M(M), Name(M.Arrays.size()) {
    std::iota(Name.begin(), Name.end(), 0);
    append_range(Backwards, post_order(&Fn));
    for (auto [Id, S] : enumerate(M.Statements)) {
      StatementsOf[BlockOf[Id]].push_back(Id);
      append_range(
          Reads.emplace_back(),
          map_range(S.reads(), [](const ExprRef &E) { return E->Id; }));
    }
  }

  void run() {
    // The innermost copies cost most, so they go first.
    for (unsigned Depth = M.depth() + 1; Depth-- > 0;)
      for (const Statement &S : M.Statements)
        if (S.depth() == Depth && isCopy(S)) {
          ArrayId To = Name[S.Target->Id], From = Name[S.Value->Id];
          if (To != From && !isSetWhileLive(To, From) &&
              !isSetWhileLive(From, To))
            std::ranges::replace(Name, To, From);
        }
    Rewriter Rename([&](const ExprRef &, const ExprRef &E) -> ExprRef {
      if (E->Kind != Expr::Cell || Name[E->Id] == E->Id)
        return E;
      auto Renamed = std::make_shared<Expr>(*E);
      Renamed->Id = Name[E->Id];
      Renamed->Cells = E->Cells.set_range_tuple(arrayName(Renamed->Id));
      return Renamed;
    });
    for (Statement &S : M.Statements)
      Rename(S);
    std::erase_if(M.Statements, [&](const Statement &S) {
      return isCopy(S) && S.Target->Id == S.Value->Id;
    });
  }

private:
  bool isCopy(const Statement &S) const {
    return M.Arrays[S.Target->Id].isScratch() && S.Value->Kind == Expr::Cell &&
           M.Arrays[S.Value->Id].isScratch();
  }

  bool isSetWhileLive(ArrayId Set, ArrayId Needed) {
    SmallPtrSet<const BasicBlock *, 16> LiveIn;
    for (bool Grew = true; Grew;) {
      Grew = false;
      for (const BasicBlock *Block : Backwards) {
        bool IsLive = any_of(successors(Block), [&](const BasicBlock *Next) {
          return LiveIn.contains(Next);
        });
        for (StmtId Id : reverse(StatementsOf[Block])) {
          const Statement &S = M.Statements[Id];
          ArrayId Target = Name[S.Target->Id];
          ArrayId Source = isCopy(S) ? Name[S.Value->Id] : ~0U;
          if (IsLive && Target == Set && Source != Needed && Source != Set)
            return true;
          if (Target == Source)
            continue;
          IsLive =
              (IsLive && Target != Needed) ||
              any_of(Reads[Id], [&](ArrayId A) { return Name[A] == Needed; });
        }
        Grew |= IsLive && LiveIn.insert(Block).second;
      }
    }
    return false;
  }

  Model &M;
  std::vector<ArrayId> Name;
  std::vector<const BasicBlock *> Backwards;
  DenseMap<const BasicBlock *, std::vector<StmtId>> StatementsOf;
  std::vector<std::vector<ArrayId>> Reads;
};

} // namespace

void coalesceScalars(Model &M, const std::vector<BasicBlock *> &BlockOf,
                     const Function &Fn) {
  Coalescer(M, BlockOf, Fn).run();
}

} // namespace facet
