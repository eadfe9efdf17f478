#include "detect/Hoister.h"
#include "detect/Instructions.h"
#include "lift/Lifter.h"

using namespace llvm;

namespace facet {
namespace {

/// What was loaded before the loops is an array of one cell that nothing names.
void watch(Value *Address, Type *Content, Instruction *Load, Lifter &L) {
  Array A{"a loop bound or address", Array::Memory,
          static_cast<unsigned>(
              L.C.function().getDataLayout().getTypeStoreSize(Content))};
  A.Base = L.Table.input(Address);
  A.Touched = universe(L.M.Context.ctx(), arrayName(L.M.Arrays.size()), 0);
  L.M.Arrays.push_back(std::move(A));
  L.Accesses.push_back({Load});
}

bool areDistinct(const Array &A, const Array &B, const Lifter &L) {
  return A.Tables.empty() && B.Tables.empty() &&
         areDistinctObjects(L.C, L.Table.Inputs[A.Base],
                            L.Table.Inputs[B.Base]);
}

/// Where no check is possible, the types must rule overlap out.
void requireApartByType(ArrayId Unknown, ArrayId Other, const Lifter &L) {
  for (Instruction *Mine : L.Accesses[Unknown])
    for (Instruction *Theirs : L.Accesses[Other])
      if (!Theirs || !areApartByType(L.C, *Mine, *Theirs))
        throw refusalAt(*Mine, Why::UnknownExtent, L.M.Arrays[Unknown].Name);
}

} // namespace

void findOverlaps(Lifter &L) {
  bool Describes = L.C.Purpose == Clone::ToDescribe;
  if (!Describes) {
    for (LoadInst *Load : L.C.HoistedLoads)
      watch(Load->getPointerOperand(), Load->getType(), Load, L);
    for (Value *Row : L.C.Reloaded)
      watch(L.C.Preloaded[Row], Row->getType(), nullptr, L);
  }
  for (auto [First, A] : enumerate(L.M.Arrays)) {
    if (!A.IsStoredTo || A.Kind != Array::Memory)
      continue;
    if (A.HasUnknownExtent && !A.Tables.empty() && !Describes)
      requireApartByType(First, First, L);
    for (auto [Second, B] : enumerate(L.M.Arrays)) {
      if ((B.IsStoredTo && Second <= First) || B.Kind != Array::Memory ||
          areDistinct(A, B, L))
        continue;
      if (Describes || (!A.HasUnknownExtent && !B.HasUnknownExtent))
        L.M.Apart.emplace_back(First, Second);
      else if (A.HasUnknownExtent)
        requireApartByType(First, Second, L);
      else
        requireApartByType(Second, First, L);
    }
  }
}

} // namespace facet
