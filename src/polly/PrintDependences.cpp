// The dependences of a printed model: each from the nearest access that
// matters. Those that only order the steps of a reduction are listed apart.

#include "polly/Scop.h"

namespace facet {
namespace {

isl::union_map flow(const isl::union_map &Sinks, const isl::union_map &Must,
                    const isl::union_map &May, const isl::union_map &Kills,
                    const isl::union_map &Time) {
  return isl::union_access_info(Sinks)
      .set_must_source(Must)
      .set_may_source(May)
      .set_kill(Kills)
      .set_schedule_map(Time)
      .compute_flow()
      .may_dependence();
}

} // namespace

ScopDependences dependencesOf(const Scop &S) {
  ParameterNames Named(S);
  isl::union_map None = isl::union_map::empty(S.Assumed.ctx()), Time = None,
                 Closure = None;
  isl::union_map ByKind[] = {None, None, None};
  for (const Scop::Statement &Each : S.Statements) {
    isl::map When = Named(scheduleOf(Each));
    Time = Time.unite(When);
    for (const Scop::Access &A : Each.Accesses) {
      isl::map Cells = Named(A.Cells.intersect_domain(Each.Domain));
      ByKind[A.Kind] = ByKind[A.Kind].unite(Cells);
      if (!A.Reduction.empty())
        Closure = Closure.unite(
            Cells.apply_range(Cells.reverse())
                .intersect(callIsl(isl_map_lex_lt_map, When, When)));
    }
  }
  const auto &[Reads, Must, May] = ByKind;
  return {flow(Reads, Must, May, None, Time),
          flow(Must.unite(May), None, Reads, Must, Time),
          flow(Must.unite(May), Must, May, None, Time), Closure};
}

std::string dependencesText(const Scop &S) {
  auto [True, Anti, Output, Closure] = dependencesOf(S);
  std::ostringstream Out;
  auto Print = [&](const char *Title, const isl::union_map &Pairs) {
    isl::union_map Merged = isl::union_map::empty(Pairs.ctx());
    Pairs.foreach_map(
        [&](const isl::map &Each) { Merged = Merged.unite(simplified(Each)); });
    Out << "\t" << Title << " dependences:\n\t\t" << Merged << "\n";
  };
  Print("RAW", True.subtract(Closure));
  Print("WAR", Anti.subtract(Closure));
  Print("WAW", Output.subtract(Closure));
  Print("Reduction", True.intersect(Closure));
  Print("Transitive closure of reduction", Closure);
  return Out.str();
}

} // namespace facet
