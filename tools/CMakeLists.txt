add_subdirectory(command)
add_subdirectory(compilers)
add_subdirectory(sampler)
