# The allocator that probes are judged against. It is plain, like a user's, and links no rtfit.
add_library(pool_allocator STATIC pool_allocator.c pool_rules.c)
add_library(pool-plugin MODULE pool_plugin.c)
target_link_libraries(pool-plugin PRIVATE pool_allocator)
set_target_properties(pool-plugin PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/programs")

rtfit_test(family family_test.c held_out.c)
target_link_libraries(probe.family PRIVATE pool_allocator)

rtfit_test(command command_test.c)
target_link_libraries(probe.command PRIVATE pool_allocator)
add_dependencies(probe.command pool-plugin standin_cuda)

rtfit_test(real real_test.c held_out.c)
# From here helper_path finds the worker, as it does for rtfit.
set_target_properties(probe.real PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/programs")
