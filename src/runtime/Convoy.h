// What a convoy's code and its runtime agree on.

#ifndef FACET_RUNTIME_CONVOY_H
#define FACET_RUNTIME_CONVOY_H

namespace facet::convoy {

/// What a stretch is for. The loads round a loop over rows are repeated each
/// time that it resumes.
enum Use : unsigned char { Read, Write, RepeatedRead };

/// A turn is 0, or a count of iterations above these bits.
enum TurnBits : unsigned char {
  /// The outermost loop has run before.
  Resumes = 1,
  /// It runs once, and the count is of the loop over its rows.
  CountsRows = 2,
  /// That loop resumes too, in the same iteration as before.
  ResumesRows = 4
};
constexpr unsigned CountShift = 3;

/// What follows a member's turn. To go back to start number n is Again + n.
enum Next : unsigned char { Onward, Finished, Again };

} // namespace facet::convoy

#endif
