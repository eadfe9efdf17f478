#include "lift/Paths.h"

#include "detect/Instructions.h"

using namespace llvm;

namespace facet {
namespace {

/// As in a[i][j][k][l], with three tables.
constexpr unsigned LongestPath = 4;

void prepend(Path &P, const Form &F) {
  P.Base = F.Base;
  P.Offsets.insert(P.Offsets.begin(), F.Value);
  P.Block->Needs.insert(F.Needs.begin(), F.Needs.end());
}

Path pathOf(Instruction &Access, Domains::Block &Block, Lifter &L) {
  auto *Guarded = L.WithinEdges.find(&Access);
  Path P{&Access, Guarded == L.WithinEdges.end() ? &Block : &Guarded->second};
  prepend(P, L.Values.formOf(getLoadStorePointerOperand(&Access)));
  while (!P.Base || !L.C.isInvariant(P.Base)) {
    // The guard reads a table's entries. Unless the source is sure to, it first
    // asks whether they are there.
    auto *Row = cast_or_null<LoadInst>(P.Base);
    if (!Row || P.Offsets.size() == LongestPath ||
        (L.C.Purpose == ToOptimise && L.Branches.around(Row->getParent())))
      throw refusalAt(Access, Why::UnknownBase);
    prepend(P, L.Values.formOf(Row->getPointerOperand()));
    if (L.When.contains(Row)) {
      if (!L.C.MayReshape || L.Opts.ScratchLimit == 0 || !P.Base ||
          P.Offsets[0].has(Symbol::Atom) || !L.When.contains(&Access))
        throw refusalAt(Access, Why::UnknownBase);
      L.ProbedRows.insert(Row);
    }
    if (!P.Offsets[0].has(Symbol::Counter) && !P.Offsets[0].has(Symbol::Atom) &&
        P.Base && L.C.isInvariant(P.Base))
      throw refusalAt(Access, Why::UnknownBase);
  }
  return P;
}

/// A row that was loaded before the loops is still a row of its table.
void joinTable(Path &P, const DenseSet<Value *> &Tables, Lifter &L) {
  SmallVector<std::pair<Value *, Form>> Steps;
  for (Value *Base = P.Base; !Tables.contains(Base);
       Base = Steps.back().second.Base) {
    Value *Entry = Base ? L.C.entryOf(Base) : nullptr;
    if (!Entry || P.Offsets.size() + Steps.size() == LongestPath)
      return;
    Steps.emplace_back(Base, L.Values.formOf(Entry));
  }
  for (const auto &[Row, Entry] : Steps) {
    if (L.C.Preloaded.contains(Row))
      L.C.Reloaded.insert(Row);
    prepend(P, Entry);
  }
}

} // namespace

std::vector<std::vector<Path>> findPaths(Lifter &L) {
  std::vector<Path> All;
  DenseSet<Value *> Tables;
  DenseMap<Instruction *, Path> Packed = findPackedPaths(L);
  for (Domains::Block &B : L.Blocks.Blocks)
    for (Instruction &I : *B.Source)
      if (auto It = Packed.find(&I); It != Packed.end())
        All.push_back(It->second);
      else if (isa<LoadInst, StoreInst>(I))
        if (const Path &P = All.emplace_back(pathOf(I, B, L));
            P.Offsets.size() > 1)
          Tables.insert(P.Base);

  MapVector<std::pair<Value *, size_t>, std::vector<Path>> ByArray;
  for (Path &P : All) {
    if (!Tables.empty() && P.RowStart.isZero() &&
        !L.C.OwnArrays.contains(P.Base))
      joinTable(P, Tables, L);
    ByArray[{P.Base, P.Offsets.size()}].push_back(std::move(P));
  }
  std::vector<std::vector<Path>> Arrays;
  for (auto &[Key, Paths] : ByArray) {
    const auto *Longer = ByArray.find({Key.first, Key.second + 1});
    for (const Path &P : Paths)
      if (Longer != ByArray.end() && isa<StoreInst>(P.Access))
        throw refusalAt(*P.Access, Why::UnknownBase);
    bool MaySplit = L.C.MayReshape && Longer == ByArray.end() &&
                    Paths[0].RowStart.isZero() &&
                    !L.C.Locals.contains(Key.first);
    std::vector<std::vector<Path>> Views{Paths};
    if (MaySplit && guessOf(L.C.Case) != Guess::WholeArrays)
      Views = splitIntoViews(Paths, L);
    L.C.HasViews |= Views.size() > 1;
    for (const std::vector<Path> &View : Views)
      if (MaySplit && Key.second == 1 && !Tables.contains(Key.first))
        append_range(Arrays, splitIntoMembers(View, L));
      else
        Arrays.push_back(View);
  }
  return Arrays;
}

} // namespace facet
