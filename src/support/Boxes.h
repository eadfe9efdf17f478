#ifndef FACET_SUPPORT_BOXES_H
#define FACET_SUPPORT_BOXES_H

namespace facet::boxes {

/// Fewer than these are not worth the divisions that would cut them up. The
/// runtime shares this, so the file includes nothing.
constexpr unsigned LeastIterations = 128;

} // namespace facet::boxes

#endif
