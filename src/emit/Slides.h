#ifndef FACET_EMIT_SLIDES_H
#define FACET_EMIT_SLIDES_H

#include "emit/Memory.h"

namespace facet {

/// Hands cells from lane to lane, in the full version of a wavefront.
class Slides {
public:
  /// The tile's loop runs from First to Last.
  Slides(Points &At, llvm::Value *First, llvm::Value *Last);

  bool holds(const Expr &Access, unsigned Member) const;
  /// The copies must come in their order.
  llvm::Value *&cell(const Expr &Access, unsigned Member, Point P);

  void beginIteration();
  void endIteration();

private:
  using Vectors = std::vector<llvm::Value *>;
  struct Row {
    const TileShape::Slide &Form;
    /// By the step, within this iteration, at which the front access has them.
    std::map<int64_t, Vectors> Cells;
    std::map<int64_t, std::vector<llvm::AllocaInst *>> Carriers;
    int64_t NextStep = 0;
  };

  Location placeOf(const Row &R, int64_t Step, unsigned Vector) const;
  void advanceTo(Row &R, int64_t Step);

  Points &At;
  llvm::Value *Last;
  std::vector<Row> Rows;
};

} // namespace facet

#endif
