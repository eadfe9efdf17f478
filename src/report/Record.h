#ifndef FACET_REPORT_RECORD_H
#define FACET_REPORT_RECORD_H

#include "report/Verdict.h"

namespace facet {

/// Appends the verdict to the file as one line of JSON, which `facet report`
/// reads. The fields are those of a nest in docs/reports.md.
void appendRecord(const Verdict &V, llvm::StringRef Path);

/// Leaves that line in the object file, for `facet profile`.
void embedRecord(const Verdict &V);

} // namespace facet

#endif
