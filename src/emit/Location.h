// Where the cells of an access lie in memory.

#ifndef FACET_EMIT_LOCATION_H
#define FACET_EMIT_LOCATION_H

#include "emit/Points.h"

namespace facet {

/// The cell of each lane of one point.
struct Location {
  const Expr *Access;
  /// Bytes from the array's base, placed at the point.
  Poly Offset;
  std::vector<llvm::Value *> Atoms;
  /// Whether the lanes have values of their own.
  bool IsWide = false;
  /// Whether it is accessed once, before or after the loops.
  bool IsHoisted = false;
  /// Whether it may lie pages away from the first copy's cell.
  bool IsFar = false;
};

Location locate(Points &At, const Expr &Access, unsigned Member, Point P,
                std::vector<llvm::Value *> Atoms = {});

unsigned bytesOf(const Location &L);
llvm::Align alignmentOf(const Location &L);
/// Scalars of odd widths are kept in whole bytes.
llvm::Type *elementOf(Points &At, const Location &L);
llvm::IRBuilder<> &loaderOf(Points &At, const Location &L);

/// Unless the lane IsActive, no table is read, and the address means nothing.
llvm::Value *addressOf(Points &At, const Location &L, unsigned Lane,
                       llvm::Value *IsActive = nullptr);
llvm::Value *addressesOf(Points &At, const Location &L, llvm::Value *Mask);
bool isInTable(Points &At, const Location &L);
/// Whether a vector with no active lane may have an address that is not mapped.
/// A masked access to it is safe, but takes hundreds of cycles.
bool mayBeWild(Points &At, const Location &L);

/// The elements from one lane's cell to the next, if that is a constant; else
/// 0.
int64_t laneGapOf(Points &At, const Location &L);
bool hasWideAtom(const Location &L);
bool isContiguous(Points &At, const Location &L);
bool isReversed(Points &At, const Location &L);

} // namespace facet

#endif
