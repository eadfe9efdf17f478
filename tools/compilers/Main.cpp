#include "Driver.h"

int main(int Argc, char **Argv) {
  return facet::runCompiler(facet::languages::FACET_LANGUAGE, Argc, Argv);
}
