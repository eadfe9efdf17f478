// What the generated code and Scout.cpp agree on.

#ifndef FACET_RUNTIME_SCOUT_H
#define FACET_RUNTIME_SCOUT_H

namespace facet::scout {

/// One call of a function keeps this on its stack. Work is counted in the
/// prefetches that the scouts make, or would make.
struct Pace {
  /// The work until the next decision. The function sets it at first, and each
  /// loop takes off its own.
  long long Left;
  /// Whether the scouts run. The function clears it, and Stage with it.
  alignas(4) bool IsOn;
  enum : char { Fresh, Cruising, TryingRival, TryingLeader } Stage;
  /// By how many trials the scouts are ahead, or behind.
  int Lead;
  long long Given, RivalWork;
  unsigned long long Start, RivalTime;
};

} // namespace facet::scout

#endif
