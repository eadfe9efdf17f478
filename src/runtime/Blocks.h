// What generated code and the runtime both know of the blocks of an array.

#ifndef FACET_RUNTIME_BLOCKS_H
#define FACET_RUNTIME_BLOCKS_H

namespace facet::blocks {

constexpr unsigned MostDimensions = 4;
/// A block is so many words: its first and last byte, the address of its box's
/// lowest corner, a cell's bytes, and for each dimension a stride and the steps
/// that it takes.
constexpr unsigned Words = 4 + 2 * MostDimensions;

} // namespace facet::blocks

#endif
