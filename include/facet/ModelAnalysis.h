// Facet's model of a function's loops, for other people's passes.
//
// Sets and maps are text in isl's notation, so a client needs no isl, and one
// that has it may read them into a context of its own. They use the names that
// print<facet-scops> prints.

#ifndef FACET_MODELANALYSIS_H
#define FACET_MODELANALYSIS_H

#include "llvm/IR/PassManager.h"

#include <string>
#include <vector>

namespace llvm {
class BasicBlock;
class Loop;
} // namespace llvm

namespace facet {

struct ModelAccess {
  enum Kinds { Read, MustWrite, MayWrite };
  Kinds Kind;
  std::string Array;
  /// { Statement[i] -> Array[e] }
  std::string Relation;
  bool IsScalar;
};

struct ModelStatement {
  std::string Name;
  /// Its first block.
  const llvm::BasicBlock *Block;
  /// { Statement[i] }, and { Statement[i] -> [time] }.
  std::string Domain, Schedule;
  std::vector<ModelAccess> Accesses;
};

struct ModelRegion {
  /// The exit is the first block after the region.
  const llvm::BasicBlock *Entry, *Exit;
  std::vector<ModelStatement> Statements;
  /// Read after write, write after read and write after write, as union maps.
  std::string Flow, Anti, Output;

  /// The model holds where the parameters lie in Assumed but not in Invalid,
  /// and the arrays of each of these pairs do not overlap.
  std::string Assumed, Invalid;
  std::vector<std::pair<std::string, std::string>> Apart;

  /// The headers of the loops that carry no dependence, where the model holds.
  std::vector<const llvm::BasicBlock *> ParallelLoops;
};

struct [[gnu::visibility("default")]] FunctionModel {
  /// In the order of their entries.
  std::vector<ModelRegion> Regions;

  /// The region in which the loop is parallel, else null. A client that relies
  /// on it must check the region's assumptions, or prove them.
  const ModelRegion *parallelIn(const llvm::Loop &L) const;
  bool isParallel(const llvm::Loop &L) const { return parallelIn(L); }
};

/// Models single loops as well as nests, and leaves the function as it is.
class [[gnu::visibility("default")]] ModelAnalysis
    : public llvm::AnalysisInfoMixin<ModelAnalysis> {
public:
  using Result = FunctionModel;

  static Result run(llvm::Function &Fn,
                    llvm::FunctionAnalysisManager &Analyses);

private:
  friend llvm::AnalysisInfoMixin<ModelAnalysis>;
  static llvm::AnalysisKey Key;
};

} // namespace facet

#endif
