# The build folder gets the layout of an installation.
configure_file(facet ${PROJECT_BINARY_DIR}/bin/facet COPYONLY)
file(GLOB Files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS facet_command/*.*)
foreach(File IN LISTS Files)
  configure_file(${File} ${PROJECT_BINARY_DIR}/share/facet/${File} COPYONLY)
endforeach()
