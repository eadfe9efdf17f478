add_subdirectory(command)
add_subdirectory(compilers)
