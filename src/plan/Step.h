// A plan as a list of steps, each of which is a primitive and its place.

#ifndef FACET_PLAN_STEP_H
#define FACET_PLAN_STEP_H

#include "plan/Loop.h"

#include <variant>

namespace facet {

/// The arguments of each primitive. transform/Primitives.h says what they do.
namespace step {

struct Distribute {
  std::vector<std::vector<StmtId>> Groups;
};
struct Fuse {
  Loop Shared;
};
struct Permute {
  Loop Next;
};
struct Skew {
  Axis Slanted;
};
struct Tile {
  Loop Tiles;
};
/// Three pieces: where the gap is below, at and above zero.
struct SplitAt {
  Axis Gap;
};
/// Two pieces: the instances that meet their statement's tests, each of which
/// is "at least 0", and the rest.
struct SplitOff {
  std::map<StmtId, std::vector<Poly>> Tests;
  bool GoesFirst = true;
};
struct Version {
  /// The first version runs if this is at least 0.
  Poly Test;
};
struct Vectorise {
  /// Its step is the number of lanes.
  Loop Lanes;
  unsigned VectorLength;
  bool IsWavefront = false;
};
struct UnrollAndJam {
  /// Its step is the number of copies.
  Loop Copies;
};
struct Parallelise {
  Loop Shares;
  /// If set, the shares form a pipeline that advances along this loop.
  std::optional<Loop> Advance;
  /// The threads start only if this statement has so many instances.
  std::optional<StmtId> Main;
  int64_t LeastInstances = 0;
};
struct StageSnapshots {
  /// The serial loop, which runs over one block of an enclosing tile loop.
  Loop Steps;
  /// The bulk is where this lies outside that block.
  Axis Across;
};
struct StageCopy {
  ArrayId Array;
  /// Whether its rows run across the innermost strip around it.
  bool IsTransposed = false;
};
struct StageRing {
  ArrayId Array;
};
struct StageRegisters {
  unsigned Loops;
};
struct StageOperand {
  StmtId Reader;
  /// Its place in operandsOf.
  unsigned Operand;
  /// The variable of the loop in each of whose iterations it is filled.
  Symbol Scope;
};

} // namespace step

/// The nodes of the expressions that a statement evaluates, operands first.
std::vector<ExprRef> operandsOf(const Statement &S);

using Primitive =
    std::variant<step::Distribute, step::Fuse, step::Permute, step::Skew,
                 step::Tile, step::SplitAt, step::SplitOff, step::Version,
                 step::Vectorise, step::UnrollAndJam, step::Parallelise,
                 step::StageSnapshots, step::StageCopy, step::StageRing,
                 step::StageRegisters, step::StageOperand>;

/// A place in the tree: which piece to take, from 0, at each step on the way
/// that made several. Loops do not count, so adding one moves no place.
using TreePath = std::vector<unsigned>;

struct PlanStep {
  TreePath At;
  Primitive What;
  /// Its line in the user's file, or 0.
  unsigned Line = 0;
};

} // namespace facet

#endif
