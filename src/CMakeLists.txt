# The stages that see no LLVM IR. The unit tests link these alone.
add_library(FacetCore STATIC
  depend/Dataflow.cpp
  depend/Dependences.cpp
  depend/PrintDependences.cpp
  depend/Verify.cpp
  emit/Bounds.cpp
  map/Baseline.cpp
  map/Choose.cpp
  map/Cost.cpp
  map/Given.cpp
  map/Map.cpp
  map/Nest.cpp
  map/Plan.cpp
  map/Profile.cpp
  map/Storage.cpp
  map/Traffic.cpp
  model/Delinearise.cpp
  model/Model.cpp
  model/Print.cpp
  model/PrintScop.cpp
  model/Scop.cpp
  normalise/Borders.cpp
  normalise/Forward.cpp
  normalise/MapOntoCell.cpp
  normalise/Normalise.cpp
  normalise/Privatise.cpp
  normalise/Reductions.cpp
  report/Listing.cpp
  report/Slices.cpp
  report/Summary.cpp
  schedule/Bands.cpp
  schedule/Group.cpp
  schedule/Moves.cpp
  schedule/Schedule.cpp
  support/Isl.cpp
  support/Machine.cpp
  support/Poly.cpp
  support/Refusal.cpp)
target_link_libraries(FacetCore PUBLIC FacetSettings PkgConfig::ISL)

# The plugin takes LLVM from the program that loads it, so it links no libLLVM.
# Other plugins link against it for the model.
add_library(Facet SHARED
  detect/Clone.cpp
  detect/Hoister.cpp
  detect/Instructions.cpp
  detect/Lengths.cpp
  detect/Pairs.cpp
  detect/Periods.cpp
  detect/Region.cpp
  detect/Span.cpp
  detect/Specialise.cpp
  detect/Steering.cpp
  emit/Cells.cpp
  emit/Emit.cpp
  emit/Errno.cpp
  emit/Frame.cpp
  emit/Guard.cpp
  emit/Install.cpp
  emit/Limits.cpp
  emit/Memory.cpp
  emit/Operations.cpp
  emit/Points.cpp
  emit/Rows.cpp
  emit/Scan.cpp
  emit/Scratch.cpp
  emit/Threads.cpp
  emit/Tile.cpp
  emit/Trace.cpp
  jscop/Export.cpp
  jscop/Field.cpp
  jscop/Import.cpp
  jscop/Spelling.cpp
  lift/Arrays.cpp
  lift/Branches.cpp
  lift/Coalesce.cpp
  lift/Conditions.cpp
  lift/Describe.cpp
  lift/Domains.cpp
  lift/Expressions.cpp
  lift/Extents.cpp
  lift/Fills.cpp
  lift/Flatten.cpp
  lift/Inductions.cpp
  lift/Lift.cpp
  lift/Names.cpp
  lift/Operations.cpp
  lift/Outline.cpp
  lift/Overlaps.cpp
  lift/Partition.cpp
  lift/Paths.cpp
  lift/Rows.cpp
  lift/Source.cpp
  lift/SourceNames.cpp
  lift/Statements.cpp
  lift/Surroundings.cpp
  lift/Symbolic.cpp
  lift/Wording.cpp
  plugin/Finder.cpp
  plugin/ModelAnalysis.cpp
  plugin/Pipeline.cpp
  plugin/Plugin.cpp
  plugin/Printer.cpp
  plugin/Target.cpp
  report/Graph.cpp
  report/Record.cpp
  report/Verdict.cpp
  support/Files.cpp)
target_link_libraries(Facet PRIVATE FacetCore)
target_include_directories(Facet PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_include_directories(Facet SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
add_library(Facet::Model ALIAS Facet)
set_target_properties(Facet PROPERTIES
  PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
