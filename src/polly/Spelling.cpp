#include "polly/Spelling.h"

#include "polly/Names.h"
#include "support/Files.h"

#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace facet {
namespace {

/// The clone merges blocks. Of those in one, the first that stores gives the
/// name.
BasicBlock *sourceOf(const BasicBlock *Copy, const Region &R, const Clone &C) {
  BasicBlock *Found = nullptr;
  for (BasicBlock *Block : R.Blocks)
    if (C.copyOf(Block) == Copy) {
      if (any_of(*Block, IsaPred<StoreInst>))
        return Block;
      Found = Found ? Found : Block;
    }
  return Found ? Found : R.entry();
}

/// The number in a name such as "S3" or "A0".
unsigned numberIn(StringRef Name) { return std::stoul(Name.substr(1).str()); }

isl::set withNames(isl::set Points, const std::vector<std::string> &Names) {
  Points = callIsl(isl_set_drop_unused_params, Points);
  // By position, as the user's name for one may be the model's for another.
  std::vector<std::pair<int, Symbol>> Places;
  for (Symbol X : parametersOf(Points))
    Places.emplace_back(
        isl_set_find_dim_by_name(Points.get(), isl_dim_param, X.name().c_str()),
        X);
  for (auto [Position, X] : Places)
    Points = callIsl(isl_set_set_dim_id, Points, isl_dim_param, Position,
                     isl::id(Points.ctx(), Names.at(X.Index)));
  return Points;
}

} // namespace

Spelling::Spelling(const Region &R, const Clone &C, const SideTable &Table,
                   const Model &M) {
  Names Named(C.original());
  RegionName = Named.operand(*R.entry()) + "---" + Named.operand(*R.exit());
  FileName = inFileName(C.original().getName()) + "___" +
             inFileName(RegionName) + ".jscop";
  if (const DILocation *Place = placeOf(*R.Loops[0]))
    Location = (Place->getFilename() + ":" + Twine(Place->getLine())).str();
  for (auto [N, V] : enumerate(Table.Parameters)) {
    Value *Original = C.originalOf(V);
    if (auto *Widened = dyn_cast<CastInst>(V))
      Original = C.originalOf(Widened->getOperand(0));
    Parameters.push_back(Named.parameter(Original, N));
  }
  DenseMap<const BasicBlock *, unsigned> Seen;
  for (const Statement &S : M.Statements) {
    BasicBlock *Block = sourceOf(Table.Blocks.at(S.Block), R, C);
    Statements.push_back(
        Named.unique("Stmt_" + Named.word(*Block) + suffixOf(Seen[Block]++)));
  }
  for (auto [Id, A] : enumerate(M.Arrays)) {
    Value *Base = A.isScratch() ? nullptr : C.originalOf(Table.Inputs[A.Base]);
    Arrays.push_back(Named.unique(
        "MemRef_" + (Base ? Named.word(*Base)
                          : (A.Kind == Array::Memory ? "array" : "scalar") +
                                std::to_string(Id))));
  }
}

std::string Spelling::operator()(isl::set Points) const {
  if (const char *Name = isl_set_is_params(Points.get())
                             ? nullptr
                             : isl_set_get_tuple_name(Points.get()))
    Points = callIsl(isl_set_set_tuple_name, Points,
                     Statements.at(numberIn(Name)).c_str());
  return toString(withNames(Points, Parameters));
}

std::string Spelling::operator()(isl::map Relation) const {
  Relation = Relation.set_domain_tuple(
      Statements.at(numberIn(Relation.domain_tuple_id().name())));
  if (Relation.has_range_tuple_id()) {
    std::string Name = Relation.range_tuple_id().name();
    Relation = Relation.set_range_tuple(
        (Name[0] == 'S' ? Statements : Arrays).at(numberIn(Name)));
  }
  return toString(withNames(Relation.wrap(), Parameters).unwrap());
}

std::vector<ExprRef> listedAccesses(const Statement &S) {
  std::vector<ExprRef> All = S.reads();
  All.push_back(S.Target);
  return All;
}

std::string typeName(ValueType Type) {
  if (Type.Kind == ValueType::Float)
    return Type.Bits == 32 ? "float" : "double";
  return Type.Kind == ValueType::Pointer ? "ptr"
                                         : "i" + std::to_string(Type.Bits);
}

} // namespace facet
