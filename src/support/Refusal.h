#ifndef FACET_SUPPORT_REFUSAL_H
#define FACET_SUPPORT_REFUSAL_H

#include <string>

namespace facet {

enum class Why {
#define FACET_REFUSAL(NAME, KIND, MESSAGE, ADVICE) NAME,
#include "support/Refusals.def"
#undef FACET_REFUSAL
};

enum class RefusalKind { Unsupported, Unprofitable, OverBudget, Bug };

/// Thrown by any stage to leave a nest alone; the pipeline catches it.
struct Refusal {
  Why Reason;
  std::string Detail;
  /// The source line at fault, or 0 for the nest as a whole.
  unsigned Line = 0;

  const char *name() const;
  RefusalKind kind() const;
  /// The reason, its line and the advice, as one sentence for the user.
  std::string explain(const char *OtherAdvice = nullptr) const;
};

} // namespace facet

#endif
