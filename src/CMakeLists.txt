# The stages that see no LLVM IR. The unit tests link these alone.
add_library(FacetCore STATIC
  analysis/Dataflow.cpp
  analysis/Dependences.cpp
  analysis/Positions.cpp
  analysis/Triggers.cpp
  cost/Accesses.cpp
  cost/Baseline.cpp
  cost/Bottleneck.cpp
  cost/Calls.cpp
  cost/Cost.cpp
  cost/Divisions.cpp
  cost/Features.cpp
  cost/MappedNest.cpp
  cost/Mapping.cpp
  cost/Packs.cpp
  cost/Payoff.cpp
  cost/Sieves.cpp
  cost/Sizes.cpp
  cost/Traffic.cpp
  cost/Windows.cpp
  cost/Workload.cpp
  emit/Bounds.cpp
  model/Delinearise.cpp
  model/Model.cpp
  model/Print.cpp
  normalise/Borders.cpp
  normalise/Chains.cpp
  normalise/Edges.cpp
  normalise/Forward.cpp
  normalise/Locals.cpp
  normalise/MapOntoCell.cpp
  normalise/Neighbours.cpp
  normalise/Normalise.cpp
  normalise/Pivots.cpp
  normalise/Privatise.cpp
  normalise/Reductions.cpp
  normalise/Results.cpp
  normalise/Starts.cpp
  normalise/Terms.cpp
  plan/Parse.cpp
  plan/Plan.cpp
  plan/Print.cpp
  plan/Sieved.cpp
  plan/Tokens.cpp
  polly/PrintDependences.cpp
  polly/PrintScop.cpp
  polly/Scop.cpp
  report/Listing.cpp
  report/Slices.cpp
  report/Summary.cpp
  search/Bulk.cpp
  search/Given.cpp
  search/Mappings.cpp
  search/Planner.cpp
  search/Recipe.cpp
  search/Search.cpp
  search/Temporaries.cpp
  search/Threads.cpp
  search/Versions.cpp
  search/strategies/Accumulating.cpp
  search/strategies/Blocks.cpp
  search/strategies/Chains.cpp
  search/strategies/Direct.cpp
  search/strategies/Fusion.cpp
  search/strategies/Packing.cpp
  search/strategies/Panels.cpp
  search/strategies/Pivot.cpp
  search/strategies/RegisterTiles.cpp
  search/strategies/Rotation.cpp
  search/strategies/Slants.cpp
  search/strategies/Snapshots.cpp
  search/strategies/Streaming.cpp
  search/strategies/Strips.cpp
  search/strategies/Unions.cpp
  search/strategies/Wavefronts.cpp
  support/Isl.cpp
  support/Poly.cpp
  support/Refusal.cpp
  target/Machine.cpp
  transform/Apply.cpp
  transform/Bands.cpp
  transform/Distribute.cpp
  transform/Follow.cpp
  transform/Fuse.cpp
  transform/Parallelise.cpp
  transform/Permute.cpp
  transform/Primitives.cpp
  transform/Site.cpp
  transform/Skew.cpp
  transform/SplitIndexSet.cpp
  transform/StageCopy.cpp
  transform/StageOperand.cpp
  transform/StageRegisters.cpp
  transform/StageRing.cpp
  transform/StageSnapshots.cpp
  transform/StageTemporaries.cpp
  transform/Tile.cpp
  transform/UnrollAndJam.cpp
  transform/Vectorise.cpp
  transform/Version.cpp
  verify/Buffers.cpp
  verify/Conflicts.cpp
  verify/Copies.cpp
  verify/Rings.cpp
  verify/Verify.cpp)
target_link_libraries(FacetCore PUBLIC FacetSettings PkgConfig::ISL)
# Reading these takes longer than all else in most files, for clang-tidy too.
set(CommonHeaders <algorithm> <cmath> <functional> <map> <memory> <optional> <set>
  <sstream> <variant> <vector> <isl/cpp.h>)
target_precompile_headers(FacetCore PRIVATE ${CommonHeaders})
# These use only inline functions of LLVM, and so need no symbol of it.
set_source_files_properties(plan/Print.cpp plan/Tokens.cpp PROPERTIES
  COMPILE_DEFINITIONS LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING)

# The plugin takes LLVM from the program that loads it, so it links no libLLVM.
# Other plugins link against it for the model.
add_library(Facet SHARED
  canonicalise/Assignments.cpp
  canonicalise/Calls.cpp
  canonicalise/Canonicalise.cpp
  canonicalise/Cases.cpp
  canonicalise/Choices.cpp
  canonicalise/Collapsed.cpp
  canonicalise/Components.cpp
  canonicalise/Counts.cpp
  canonicalise/Descriptors.cpp
  canonicalise/Edges.cpp
  canonicalise/Extents.cpp
  canonicalise/Fences.cpp
  canonicalise/Fills.cpp
  canonicalise/Flatten.cpp
  canonicalise/Gates.cpp
  canonicalise/Guesses.cpp
  canonicalise/Hoister.cpp
  canonicalise/Lengths.cpp
  canonicalise/Locals.cpp
  canonicalise/Masks.cpp
  canonicalise/Moves.cpp
  canonicalise/Offsets.cpp
  canonicalise/Overwrites.cpp
  canonicalise/Pairs.cpp
  canonicalise/Periods.cpp
  canonicalise/Rows.cpp
  canonicalise/Specialise.cpp
  canonicalise/Swaps.cpp
  canonicalise/Threaded.cpp
  canonicalise/Unroll.cpp
  detect/Aliases.cpp
  detect/Assignments.cpp
  detect/Attributes.cpp
  detect/Callees.cpp
  detect/Chunks.cpp
  detect/Clone.cpp
  detect/Exactness.cpp
  detect/Instructions.cpp
  detect/Language.cpp
  detect/Lifetimes.cpp
  detect/OffLimits.cpp
  detect/Operations.cpp
  detect/Origins.cpp
  detect/OverlapTests.cpp
  detect/Region.cpp
  detect/Runs.cpp
  detect/Sizes.cpp
  detect/Span.cpp
  detect/Steering.cpp
  detect/Vectoriser.cpp
  emit/Calls.cpp
  emit/Cells.cpp
  emit/Elementary.cpp
  emit/Emit.cpp
  emit/Errno.cpp
  emit/Frame.cpp
  emit/FrameSize.cpp
  emit/Gates.cpp
  emit/Guard.cpp
  emit/HalfVectors.cpp
  emit/Install.cpp
  emit/Iteration.cpp
  emit/Levels.cpp
  emit/Libm.cpp
  emit/Limits.cpp
  emit/Location.cpp
  emit/Lockstep.cpp
  emit/Memory.cpp
  emit/Operations.cpp
  emit/Points.cpp
  emit/Prefetch.cpp
  emit/Race.cpp
  emit/RareCalls.cpp
  emit/Reciprocals.cpp
  emit/Repeats.cpp
  emit/Rows.cpp
  emit/Runtime.cpp
  emit/Scan.cpp
  emit/Scratch.cpp
  emit/Sieve.cpp
  emit/Threads.cpp
  emit/Tile.cpp
  emit/Trace.cpp
  emit/Transposed.cpp
  lift/Arrays.cpp
  lift/Coalesce.cpp
  lift/Domains.cpp
  lift/Edges.cpp
  lift/Expressions.cpp
  lift/Extents.cpp
  lift/Gates.cpp
  lift/Lift.cpp
  lift/Lockstep.cpp
  lift/Outline.cpp
  lift/Overlaps.cpp
  lift/Packed.cpp
  lift/Partition.cpp
  lift/Paths.cpp
  lift/Ranges.cpp
  lift/Reach.cpp
  lift/SourceNames.cpp
  lift/Statements.cpp
  lift/Visits.cpp
  plugin/Finder.cpp
  plugin/ModelAnalysis.cpp
  plugin/Nests.cpp
  plugin/Pipeline.cpp
  plugin/Planning.cpp
  plugin/Plugin.cpp
  plugin/Printer.cpp
  plugin/Target.cpp
  plugin/UserPlans.cpp
  polly/Describe.cpp
  polly/Export.cpp
  polly/Field.cpp
  polly/Import.cpp
  polly/Names.cpp
  polly/Source.cpp
  polly/Spelling.cpp
  polly/Surroundings.cpp
  report/Advice.cpp
  report/Graph.cpp
  report/Record.cpp
  report/Verdict.cpp
  report/Wording.cpp
  support/Files.cpp
  symbolic/Branches.cpp
  symbolic/Conditions.cpp
  symbolic/Inductions.cpp
  symbolic/Quotients.cpp
  symbolic/Squares.cpp
  symbolic/Steps.cpp
  symbolic/Symbolic.cpp
  symbolic/Wraps.cpp)
target_precompile_headers(Facet PRIVATE ${CommonHeaders}
  <llvm/Analysis/AliasAnalysis.h> <llvm/Analysis/LoopInfo.h>
  <llvm/Analysis/TargetLibraryInfo.h> <llvm/Analysis/ValueTracking.h>
  <llvm/IR/DebugInfoMetadata.h> <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h>
  <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h>
  <llvm/IR/PatternMatch.h>)
add_subdirectory(runtime)
target_link_libraries(Facet PRIVATE FacetCore FacetRuntime)
target_include_directories(Facet PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_include_directories(Facet SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
add_library(Facet::Model ALIAS Facet)
set_target_properties(Facet PROPERTIES
  PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
