#include "lift/Arrays.h"

#include "detect/Hoister.h"
#include "detect/Instructions.h"
#include "model/Delinearise.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugProgramInstruction.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostArrays = 48, MostDimensions = 8;

struct Visit {
  Instruction *Access;
  Domains::Block *Block;
};

/// The name in the source, as far as the IR still knows it.
std::string nameOf(Value *Base, const Clone &C, ArrayId Id) {
  Value *Original = C.originalOf(Base);
  if (Original && !isa<Constant>(Original)) {
    SmallVector<DbgVariableRecord *> Records;
    findDbgUsers(Original, Records);
    if (!Records.empty())
      return Records.front()->getVariable()->getName().str();
  }
  if (Original && Original->hasName())
    return Original->getName().str();
  if (auto *Formal = dyn_cast_or_null<Argument>(Original))
    return "argument " + std::to_string(Formal->getArgNo() + 1);
  return "array " + std::to_string(Id + 1);
}

unsigned divisionsIn(const std::vector<Poly> &Subscripts,
                     const Symbolic &Values) {
  std::set<std::pair<Poly, Poly>> Divisions;
  std::vector<Poly> Work = Subscripts;
  while (!Work.empty()) {
    Poly P = std::move(Work.back());
    Work.pop_back();
    for (Symbol S : P.termsWith(Symbol::Atom).symbols()) {
      if (S.Kind != Symbol::Atom)
        continue;
      const Symbolic::Atom &A = Values.atom(S);
      if (A.isDivision())
        Divisions.emplace(A.Left, A.Right);
      Work.insert(Work.end(), {A.Left, A.Right});
    }
  }
  return Divisions.size();
}

isl::map cellsOf(const std::vector<Poly> &Subscripts, unsigned Covered,
                 const isl::space &Space, ArrayId Id, Symbolic &Values) {
  isl::map Cells;
  if (none_of(Subscripts, [](const Poly &P) { return P.has(Symbol::Atom); })) {
    Cells = toMap(Subscripts, Space);
  } else {
    Cells = toMap({}, Space);
    for (const Poly &P : Subscripts)
      Cells = callIsl(isl_map_flat_range_product, Cells,
                      Values.toIsl(P, Space).as_map());
    // Several divisions at once can take isl minutes, within any budget.
    if (Cells.wrap().involves_locals() && divisionsIn(Subscripts, Values) > 1)
      Cells = hullOf(Cells.wrap()).unwrap();
  }
  if (Covered > 1) {
    // { [e] -> [e'] }: the cells that follow along the last dimension.
    unsigned Last = Subscripts.size() - 1;
    isl::map Spread = Cells.range().space().map_from_set().universe_map();
    for (unsigned D = 0; D < Last; ++D)
      Spread = callIsl(isl_map_equate, Spread, isl_dim_in, D, isl_dim_out, D);
    Poly Ahead = distanceOn(Spread, counter(Last), counter(Last));
    Cells = Cells.apply_range(
        between(Spread.wrap(), 0, Ahead, Covered - 1).unwrap());
  }
  return Cells.set_range_tuple(arrayName(Id));
}

Array liftArray(ArrayId Id, const std::vector<Visit> &Uses, Symbolic &Values,
                Placements &Placed) {
  const DataLayout &Layout = Uses[0].Access->getDataLayout();
  std::vector<FlatAccess> Flat;
  for (const Visit &U : Uses) {
    Form F = Values.formOf(getLoadStorePointerOperand(U.Access));
    U.Block->Needs.insert(F.Needs.begin(), F.Needs.end());
    Flat.push_back({F.Value,
                    static_cast<unsigned>(
                        Layout.getTypeStoreSize(getLoadStoreType(U.Access))),
                    U.Block->Iterations});
  }
  ArrayShape Shape = delinearise(Flat);
  if (Shape.Strides.size() > MostDimensions)
    throw Refusal{Why::TooLarge, "an array with too many different strides"};

  Array A{"", Array::Memory, Shape.Unit, Shape.Strides};
  isl::set All =
      universe(Flat[0].Domain.ctx(), arrayName(Id), Shape.Strides.size());
  A.Touched = isl::set::empty(All.space());
  for (auto [U, Access, Subscripts] : zip(Uses, Flat, Shape.Subscripts)) {
    isl::map Cells;
    if (Values.hasData(Access.Offset)) {
      A.HasUnknownExtent = true;
      Cells = All.insert_domain(Access.Domain.space());
    } else {
      for (Poly &P : Subscripts)
        P = Values.linearise(P, U.Block->Needs);
      Cells = cellsOf(Subscripts, Access.Bytes / A.Unit, Access.Domain.space(),
                      Id, Values);
      A.Touched = A.Touched.unite(Access.Domain.apply(Cells));
    }
    A.IsStoredTo |= isa<StoreInst>(U.Access);
    Placed[U.Access] = {Id, Subscripts, Cells};
  }
  return A;
}

} // namespace

Placements liftArrays(Model &M, Domains &Blocks, const Clone &C,
                      Symbolic &Values, SideTable &Table) {
  MapVector<Value *, std::vector<Visit>> ByBase;
  for (Domains::Block &B : Blocks.Blocks)
    for (Instruction &I : *B.Source)
      if (Value *Address = getLoadStorePointerOperand(&I)) {
        Value *Base = Values.formOf(Address).Base;
        if (!Base)
          throw refusalAt(I, Why::UnknownBase);
        ByBase[Base].push_back({&I, &B});
      }
  if (ByBase.size() + C.HoistedLoads.size() > MostArrays)
    throw Refusal{Why::TooLarge,
                  "more than " + std::to_string(MostArrays) + " arrays"};

  Placements Placed;
  std::vector<std::vector<Instruction *>> Accesses;
  std::vector<Value *> Objects;
  for (auto &[Base, Uses] : ByBase) {
    Array A = liftArray(M.Arrays.size(), Uses, Values, Placed);
    A.Name = nameOf(Base, C, M.Arrays.size());
    A.Kind = C.isResultSlot(Base) ? Array::Result : Array::Memory;
    A.Base = Table.input(Base);
    M.Arrays.push_back(std::move(A));
    Objects.push_back(Base);
    append_range(Accesses.emplace_back(),
                 map_range(Uses, [](const Visit &U) { return U.Access; }));
  }
  // What the preamble has loaded is an array of one cell that nothing names.
  for (LoadInst *Load : C.HoistedLoads) {
    Array A{"a loop bound or address", Array::Memory,
            static_cast<unsigned>(
                Load->getDataLayout().getTypeStoreSize(Load->getType()))};
    A.Base = Table.input(Load->getPointerOperand());
    A.Touched = universe(M.Context.ctx(), arrayName(M.Arrays.size()), 0);
    M.Arrays.push_back(std::move(A));
    Objects.push_back(Load->getPointerOperand()->stripInBoundsOffsets());
    Accesses.push_back({Load});
  }

  for (ArrayId First = 0; First < M.Arrays.size(); ++First)
    for (ArrayId Second = First + 1; Second < M.Arrays.size(); ++Second) {
      const Array &A = M.Arrays[First], &B = M.Arrays[Second];
      if ((!A.IsStoredTo && !B.IsStoredTo) || A.Kind != Array::Memory ||
          B.Kind != Array::Memory ||
          areDistinctObjects(C, Objects[First], Objects[Second]))
        continue;
      if (!A.HasUnknownExtent && !B.HasUnknownExtent) {
        M.Apart.emplace_back(First, Second);
        continue;
      }
      for (Instruction *One : Accesses[First])
        for (Instruction *Other : Accesses[Second])
          if (!areApartByType(C, *One, *Other))
            throw refusalAt(A.HasUnknownExtent ? *One : *Other,
                            Why::UnknownExtent,
                            (A.HasUnknownExtent ? A : B).Name);
    }
  return Placed;
}

} // namespace facet
