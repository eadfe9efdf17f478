// Polly's file format for a region's model. What is stored is the normalised
// model, in which accumulators no longer stand in the way of a new order.

#ifndef FACET_POLLY_JSCOP_H
#define FACET_POLLY_JSCOP_H

#include "polly/Spelling.h"
#include "search/Given.h"

namespace facet {

/// The model and the source's order, as the text of a JSCoP file.
std::string exportJscop(const Model &M, const Spelling &Names);

/// What is wrong with a file.
struct JscopFault {
  /// As in "statements[0].schedule", or empty for the file as a whole.
  std::string Field;
  std::string Problem;
};

/// Applies a file's edits to the model, and returns its schedule, which is
/// legal. Returns nothing if the file changes nothing. Throws JscopFault.
std::optional<Times> importJscop(llvm::StringRef Path, Model &M,
                                 Spelling Names);

} // namespace facet

#endif
