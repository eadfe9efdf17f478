# Defines Facet::Optimize, which loads the plugin into the compilations of what
# links against it. It serves the installed package and FetchContent alike.

function(facet_define_optimize Plugin)
  if(TARGET FacetOptimize)
    return()
  endif()
  add_library(FacetOptimize INTERFACE)
  add_library(Facet::Optimize ALIAS FacetOptimize)

  set(Served)
  get_property(Enabled GLOBAL PROPERTY ENABLED_LANGUAGES)
  foreach(Language C CXX Fortran)
    if(NOT Language IN_LIST Enabled)
      continue()
    endif()
    set(Id ${CMAKE_${Language}_COMPILER_ID})
    set(Version ${CMAKE_${Language}_COMPILER_VERSION})
    if(Id MATCHES "^(Clang|LLVMFlang)$" AND Version MATCHES "^22\\.")
      list(APPEND Served ${Language})
    elseif(NOT PROJECT_IS_TOP_LEVEL OR NOT PROJECT_NAME STREQUAL Facet)
      message(WARNING "Facet::Optimize does nothing for ${Language}, whose "
        "compiler is ${Id} ${Version}; configure a fresh build folder with "
        "CC=clang-22 CXX=clang++-22 FC=flang-22.")
    endif()
  endforeach()

  foreach(Language IN LISTS Served)
    set(Is "$<COMPILE_LANGUAGE:${Language}>")
    target_compile_options(FacetOptimize INTERFACE "$<${Is}:-fpass-plugin=${Plugin}>")
    # ccache hashes a plugin only if -load names it.
    if(NOT Language STREQUAL Fortran)
      target_compile_options(FacetOptimize INTERFACE
        "$<${Is}:SHELL:-Xclang -load -Xclang \"${Plugin}\">")
    endif()
  endforeach()
endfunction()
