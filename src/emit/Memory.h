// Loads and stores of one value for each lane.

#ifndef FACET_EMIT_MEMORY_H
#define FACET_EMIT_MEMORY_H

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
};

Location locate(Points &At, const Expr &Access, unsigned Member, Point P,
                std::vector<llvm::Value *> Atoms = {});

/// The same pointer, with no known relation to any other.
llvm::Value *opaqueCopyOf(llvm::IRBuilder<> &B, llvm::Value *Pointer);

/// Lanes outside the mask touch no memory, and read as NaN or zero.
llvm::Value *load(Points &At, const Location &From, llvm::Value *Mask);
llvm::Value *loadLane(Points &At, const Location &From, unsigned Lane,
                      llvm::Value *Mask);
/// Always emits at the frame's builder.
void store(Points &At, const Location &To, llvm::Value *Content,
           llvm::Value *Mask);

/// How many locations, one element apart, can be moved at once by transposing
/// in registers. 1 if this one has no need of that.
unsigned blockLength(Points &At, const Location &L);
/// Each lane reads or writes blockLength neighbours, starting at First's cell.
std::vector<llvm::Value *> loadBlock(Points &At, const Location &First);
void storeBlock(Points &At, const Location &First,
                std::vector<llvm::Value *> Contents);

} // namespace facet

#endif
