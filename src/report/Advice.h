#ifndef FACET_REPORT_ADVICE_H
#define FACET_REPORT_ADVICE_H

#include "detect/Language.h"
#include "support/Refusal.h"

namespace facet {

/// The refusal's sentence, with the names, the types and the advice that fit
/// the user's language and what was refused.
std::string explainIn(Language Spoken, Refusal R);

} // namespace facet

#endif
