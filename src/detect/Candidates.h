#ifndef FACET_DETECT_CANDIDATES_H
#define FACET_DETECT_CANDIDATES_H

#include "llvm/Analysis/LoopInfo.h"

namespace facet {

/// Whether Facet tries it: any nest, and a single loop with calls, roots or
/// divisions that LLVM keeps out of its vectors.
bool isCandidate(const llvm::Loop &L);

/// Whether its body, with the file's functions that it calls, has so much
/// arithmetic on reals that a gang might gain.
bool isHeavy(const llvm::Loop &L);
/// Whether it has some arithmetic and at most single loops inside, and flags or
/// tests of its counter decide which cells are touched.
bool isSteered(const llvm::Loop &L);

/// Whether it has some arithmetic, and loads from a cell that a real or a
/// search picks.
bool looksUp(const llvm::Loop &L);

/// Whether a loop in it carries a real whose steps keep their order, so that
/// only the iterations of a loop around can run side by side.
bool hasInnerChain(const llvm::Loop &L);

/// Whether the nest only reduces, cheaply, a patch that two loops around it
/// move, as a window of a filter does. Such patches are too small to repay a
/// test of size.
bool reducesWindow(const llvm::Loop &L);

} // namespace facet

#endif
