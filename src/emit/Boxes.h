#ifndef FACET_EMIT_BOXES_H
#define FACET_EMIT_BOXES_H

#include "detect/Boxes.h"

namespace facet {

/// Makes each round take the next box, and no more.
void cutIntoBoxes(const Boxing &Around);

} // namespace facet

#endif
