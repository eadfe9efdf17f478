#ifndef FACET_TRANSFORM_BANDS_H
#define FACET_TRANSFORM_BANDS_H

#include "transform/Site.h"

namespace facet {

/// An axis along which no dependence of a site goes backwards.
struct BandAxis {
  Axis Position;
  bool IsParallel = false;
  /// In a perfect nest: how many bands must run outside this axis's band.
  unsigned Level = 0;
  bool IsSkewed = false;
  /// Whether it is parallel at each position of the next axis.
  bool IsWavefront = false;
};

/// Independent axes, which may therefore be tiled and run in any order. They
/// follow the lead's natural positions, and are not skewed.
std::vector<BandAxis> findBand(const Site &G);

/// The band, and the further axes that skewing along its first one adds.
std::vector<BandAxis> skewBand(const Site &G, std::vector<BandAxis> Band);

/// For a band of two serial axes: the same with its second slanted, so that no
/// dependence lies across it.
std::vector<BandAxis> wavefrontOf(const Site &G, std::vector<BandAxis> Band);

/// Axes that make the site one perfect nest, starting with Band, if any do.
std::optional<std::vector<BandAxis>> completeNest(const Site &G,
                                                  std::vector<BandAxis> Band);

} // namespace facet

#endif
