# Each part of the runtime is compiled to bitcode for each kind of target, and
# the plugin carries them all.
set(Parts Blocks Boxes Convoy Cpu Draft Gang Libm Pages Race Rows Scratch Team Trace)
set(Targets x86_64-linux-gnu x86_64-linux-gnux32 i386-linux-gnu aarch64-linux-gnu)
find_program(FACET_RUNTIME_COMPILER clang HINTS ${LLVM_TOOLS_BINARY_DIR}
  NO_DEFAULT_PATH REQUIRED)

foreach(Part IN LISTS Parts)
  foreach(Target IN LISTS Targets)
    string(TOLOWER ${Part}.${Target}.bc File)
    list(APPEND Files ${File})
    add_custom_command(OUTPUT ${File}
      COMMAND ${FACET_RUNTIME_COMPILER} --target=${Target} -std=c++20 -O2 -fPIC
              -ffreestanding -nostdinc -fno-exceptions -fno-ident
              -fvisibility=hidden -fno-vectorize -fno-slp-vectorize
              -fno-unroll-loops -I${PROJECT_SOURCE_DIR}/src -emit-llvm
              -c ${Part}.cpp -o ${CMAKE_CURRENT_BINARY_DIR}/${File}
      # Bitcode keeps the name that its source was given.
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      DEPENDS ${Part}.cpp Blocks.h Convoy.h Draft.h FloatState.h Gang.h
              Race.h System.h ../support/Boxes.h
      VERBATIM)
  endforeach()
endforeach()

add_custom_command(OUTPUT Bitcode.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${Files}"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake
  DEPENDS ${Files} Embed.cmake
  VERBATIM)
add_library(FacetRuntime STATIC Bitcode.cpp)

# This only gives clang-tidy its flags.
list(TRANSFORM Parts APPEND .cpp)
add_library(FacetRuntimeSources OBJECT EXCLUDE_FROM_ALL ${Parts})
target_link_libraries(FacetRuntimeSources PRIVATE FacetSettings)
