#include "polly/Jscop.h"

#include "support/Files.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace facet {
namespace {

/// A dimension's length shows in the stride of the one before it.
json::Array sizesOf(const Array &A, const Spelling &Names) {
  json::Array Sizes;
  for (unsigned D = 0; D < A.Strides.size(); ++D) {
    bool HasRows = D > A.tableRank() && !A.Strides[D].isZero();
    Poly Length = HasRows ? A.Strides[D - 1].quotient(A.Strides[D]) : Poly();
    Sizes.push_back(
        HasRows && Length * A.Strides[D] == A.Strides[D - 1]
            ? Length.str([&](Symbol X) { return Names.Parameters.at(X.Index); })
            : "*");
  }
  return Sizes;
}

} // namespace

std::string exportJscop(const Model &M, const Spelling &Names) {
  Times When = sourceTimes(M);
  std::map<ArrayId, ValueType> Types;
  json::Array Statements, Arrays;
  for (auto [Id, S] : enumerate(M.Statements)) {
    json::Array Accesses;
    std::vector<ExprRef> Listed = listedAccesses(S);
    for (const ExprRef &E : Listed) {
      Types.try_emplace(E->Id, E->Type);
      Accesses.push_back(
          json::Object{{"kind", &E == &Listed.back() ? "write" : "read"},
                       {"relation", Names(E->Cells)}});
    }
    Statements.push_back(
        json::Object{{"name", Names.Statements[Id]},
                     {"domain", Names(S.Domain.gist_params(M.Context))},
                     {"schedule", Names(When[Id])},
                     {"accesses", std::move(Accesses)}});
  }
  for (auto [Id, Type] : Types)
    Arrays.push_back(json::Object{{"name", Names.Arrays[Id]},
                                  {"sizes", sizesOf(M.Arrays[Id], Names)},
                                  {"type", typeName(Type)}});
  json::Object File{{"name", jsonText(Names.RegionName)},
                    {"context", Names(M.Context)},
                    {"arrays", std::move(Arrays)},
                    {"statements", std::move(Statements)}};
  if (!Names.Location.empty())
    File["location"] = jsonText(Names.Location);
  return formatv("{0:2}\n", json::Value(std::move(File)));
}

} // namespace facet
