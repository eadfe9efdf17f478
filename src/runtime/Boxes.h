#ifndef FACET_RUNTIME_BOXES_H
#define FACET_RUNTIME_BOXES_H

namespace facet::boxes {

/// Fewer than these are not worth the divisions that would cut them up.
constexpr unsigned LeastIterations = 128;

} // namespace facet::boxes

#endif
