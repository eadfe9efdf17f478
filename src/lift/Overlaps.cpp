#include "detect/Aliases.h"
#include "detect/Instructions.h"
#include "lift/Lifter.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace facet {
namespace {

/// What was loaded before the loops is an array of one cell that nothing names.
void watch(Value *Address, Type *Content, Instruction *Load, Lifter &L) {
  if (L.C.Locals.contains(getUnderlyingObject(Address, 0)))
    throw Refusal{Why::IrregularLocal};
  Array A{"a loop bound or address", Array::Memory,
          static_cast<unsigned>(
              L.C.function().getDataLayout().getTypeStoreSize(Content))};
  A.Base = L.Table.input(Address);
  A.Touched = universe(L.M.Context.ctx(), arrayName(L.M.Arrays.size()), 0);
  L.M.Arrays.push_back(std::move(A));
  L.Accesses.push_back({Load});
}

bool areDistinct(const Array &A, const Array &B, const Lifter &L) {
  return A.LocalTo || B.LocalTo ||
         (A.Tables.empty() && B.Tables.empty() &&
          areDistinctObjects(L.C, L.Table.Inputs[A.Base],
                             L.Table.Inputs[B.Base]));
}

/// Fortran and restrict forbid working in place through two names. Programs do,
/// and the plain compiler's loops happen to give what they mean.
bool mayBePassedTwice(const Array &A, const Array &B, const Lifter &L) {
  auto ObjectOf = [&](const Array &Of) {
    Value *Base =
        Of.LocalTo || Of.Strides.empty()
            ? nullptr
            : L.C.originalOf(getUnderlyingObject(L.Table.Inputs[Of.Base]));
    return Base ? getUnderlyingObject(Base) : nullptr;
  };
  Value *One = ObjectOf(A), *Other = ObjectOf(B);
  return One && Other && isa<Argument, GlobalVariable>(One) &&
         isa<Argument, GlobalVariable>(Other) &&
         (isa<Argument>(One) || isa<Argument>(Other));
}

/// Where no check is possible, the types must rule overlap out.
void requireApartByType(ArrayId Unknown, ArrayId Other, const Lifter &L) {
  for (Instruction *Mine : L.Accesses[Unknown])
    for (Instruction *Theirs : L.Accesses[Other])
      if (!Theirs || !areApartByType(L.C, *Mine, *Theirs))
        throw refusalAt(*Mine, Why::UnknownExtent, L.M.Arrays[Unknown].Name);
}

/// Finds the arrays that hold bounds, lengths, the numbers of rows, or tables
/// of tables.
void findSteering(Lifter &L) {
  bool HasTables =
      any_of(L.M.Arrays, [](const Array &A) { return !A.Tables.empty(); });
  SmallSetVector<Value *, 16> Read;
  Read.insert_range(map_range(L.C.MustBeZero, [](Value *V) { return V; }));
  if (HasTables)
    Read.insert_range(L.Scanned);
  for (unsigned N = 0; N < Read.size(); ++N)
    if (auto It = L.Placed.find(dyn_cast<Instruction>(Read[N]));
        It != L.Placed.end())
      L.Table.Steering.insert(It->second.Array);
    else if (!L.C.isInvariant(Read[N]) && !isa<PHINode>(Read[N]))
      Read.insert_range(cast<User>(Read[N])->operand_values());
  for (auto [Id, A] : enumerate(L.M.Arrays))
    if (!L.Accesses[Id][0] || !L.Placed.contains(L.Accesses[Id][0]) ||
        any_of(L.M.Arrays, [&](const Array &B) {
          return B.Base == A.Base && B.Tables.size() > A.Tables.size() + 1;
        }))
      L.Table.Steering.insert(Id);
}

/// Whether the guard must read memory to know where, within a row, the array
/// is.
bool isBoundedByScan(ArrayId Id, const Lifter &L) {
  return any_of(L.Accesses[Id],
                [&](Instruction *Access) {
                  auto It = L.Placed.find(Access);
                  return It != L.Placed.end() &&
                         any_of(drop_begin(It->second.Subscripts,
                                           L.M.Arrays[Id].tableRank()),
                                [&](const Poly &P) {
                                  return L.Values.hasData(P);
                                });
                }) &&
         any_of(parametersOf(L.M.Arrays[Id].Touched),
                [](Symbol S) { return S.Kind == Symbol::Var; });
}

/// Whether the guard could compare the two only after it has relied on the
/// second's contents.
bool isCheckedTooLate(ArrayId Written, ArrayId Other, const Lifter &L) {
  return L.Table.Steering.contains(Other) &&
         (isBoundedByScan(Written, L) || L.RowsInRange.contains(Written) ||
          !L.M.Arrays[Other].Tables.empty() || isBoundedByScan(Other, L));
}

} // namespace

void findOverlaps(Lifter &L) {
  bool Describes = L.C.Purpose == ToDescribe;
  if (!Describes) {
    for (LoadInst *Load : L.C.HoistedLoads)
      watch(Load->getPointerOperand(), Load->getType(), Load, L);
    for (Value *Row : L.C.Reloaded)
      watch(L.C.Preloaded[Row], Row->getType(), nullptr, L);
    findSteering(L);
  }
  for (auto [First, A] : enumerate(L.M.Arrays)) {
    if (!A.IsStoredTo || A.Kind != Array::Memory)
      continue;
    if (A.HasUnknownExtent && !A.Tables.empty() && !Describes)
      requireApartByType(First, First, L);
    for (auto [Second, B] : enumerate(L.M.Arrays)) {
      if ((B.IsStoredTo && Second <= First) || B.Kind != Array::Memory)
        continue;
      if (areDistinct(A, B, L)) {
        if (!mayBePassedTwice(A, B, L))
          continue;
        // One member of a COMMON block may be passed, and another used by name.
        if (!(A.Origin.isZero() && B.Origin.isZero()) && !A.HasUnknownExtent &&
            !B.HasUnknownExtent && !isCheckedTooLate(First, Second, L))
          L.M.Apart.emplace_back(First, Second);
        else
          L.Table.Unlike.emplace_back(First, Second);
        continue;
      }
      if (!Describes && isCheckedTooLate(First, Second, L))
        requireApartByType(First, Second, L);
      else if (Describes || (!A.HasUnknownExtent && !B.HasUnknownExtent))
        L.M.Apart.emplace_back(First, Second);
      else if (A.HasUnknownExtent)
        requireApartByType(First, Second, L);
      else
        requireApartByType(Second, First, L);
    }
  }
}

} // namespace facet
