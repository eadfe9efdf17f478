#ifndef FACET_POLLY_FIELD_H
#define FACET_POLLY_FIELD_H

#include "polly/Jscop.h"

#include "llvm/Support/JSON.h"

namespace facet {

/// A value of a JSCoP file, and the path to it. Whatever does not fit throws a
/// JscopFault that names the path.
class Field {
public:
  Field(const llvm::json::Value &Content, std::string Path)
      : Content(Content), Path(std::move(Path)) {}

  /// Reads a whole file.
  static llvm::json::Value load(llvm::StringRef File);

  [[noreturn]] void fail(const llvm::Twine &Problem) const;

  std::optional<Field> find(llvm::StringRef Key) const;
  Field operator[](llvm::StringRef Key) const;
  std::vector<Field> items() const;
  std::string text() const;
  /// The text as isl reads it, with the model's names for the parameters.
  isl::set set(isl::ctx Ctx, const Spelling &Names) const;
  isl::map map(isl::ctx Ctx, const Spelling &Names) const;

private:
  isl::set withSymbols(isl::set Points, const Spelling &Names) const;

  const llvm::json::Value &Content;
  std::string Path;
};

} // namespace facet

#endif
