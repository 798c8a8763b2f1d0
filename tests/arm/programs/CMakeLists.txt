# What the cross build makes for the ARM machine's $PROGRAMS.
set(tests "${PROJECT_SOURCE_DIR}/tests")
rtfit_test_program(workload ${tests}/target/programs/workload.c)
rtfit_test_program(unprivileged ${tests}/target/programs/unprivileged.c)
rtfit_test_program(heap-client ${tests}/trace/programs/heap_client.c)
target_compile_options(heap-client PRIVATE -O2 -g)
rtfit_test_program(vector-stores vector_stores.c)
target_link_libraries(vector-stores PRIVATE rtfit_core)
include(${tests}/jobs/programs/programs.cmake)
# As distributions build them: with signed return addresses.
foreach(program frames frames-marked frame-library)
  target_compile_options(${program} PRIVATE -O2 -mbranch-protection=standard)
endforeach()
