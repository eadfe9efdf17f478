// Decides, while a function runs, whether its scouts do. Now and then the side
// that is behind gets a short stretch of work, and then the leader does. The
// longer the lead, the rarer these trials. All state belongs to one call, so
// threads share nothing, and a sweep of another size starts afresh.

#include "runtime/Scout.h"

#include "runtime/Clock.h"
#include "runtime/System.h"

namespace facet::scout {

// The loops round the call then keep their registers.
#ifndef __i386__
[[clang::preserve_most]]
#endif
void decide(Pace *P) FACET_SYMBOL("scout.decide");

namespace {

/// Some ten microseconds of lines from memory.
constexpr long long Trial = 4096;
/// With this lead, the other side gets a thirtieth of the work.
constexpr int LongestLead = 4;
/// The scouts must gain one part in two to this power.
constexpr int MarginBits = 5;

/// A loss takes off more than a win adds, as the function may have moved on to
/// another nest.
int afterTrial(int Lead, bool ScoutsWon) {
  int Side = ScoutsWon ? 1 : -1;
  if (Lead * Side > 0)
    return Lead == Side * LongestLead ? Lead : Lead + Side;
  return Lead == -Side ? Side : Lead / 2;
}

} // namespace

void decide(Pace *P) {
  unsigned long long Now = ticks();
  if (P->Stage == Pace::TryingRival) {
    P->RivalTime = Now - P->Start;
    P->RivalWork = P->Given - P->Left;
    P->IsOn = !P->IsOn;
    P->Stage = Pace::TryingLeader;
    P->Given = Trial;
  } else if (P->Stage == Pace::TryingLeader) {
    unsigned long long Leader = (Now - P->Start) * P->RivalWork,
                       Rival = P->RivalTime * (P->Given - P->Left),
                       With = P->IsOn ? Leader : Rival,
                       Without = P->IsOn ? Rival : Leader;
    P->Lead = afterTrial(P->Lead, With + (With >> MarginBits) < Without);
    P->IsOn = P->Lead > 0;
    P->Stage = Pace::Cruising;
    P->Given = 2 * Trial << (P->IsOn ? P->Lead : -P->Lead);
  } else {
    if (P->Stage == Pace::Fresh)
      P->Lead = 1;
    P->IsOn = P->Lead < 0;
    P->Stage = Pace::TryingRival;
    P->Given = Trial;
  }
  P->Left = P->Given;
  P->Start = Now;
}

} // namespace facet::scout
