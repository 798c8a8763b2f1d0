# What the cross build makes for the ARM machine's $PROGRAMS.
set(tests "${PROJECT_SOURCE_DIR}/tests")
rtfit_test_program(workload ${tests}/target/programs/workload.c)
rtfit_test_program(unprivileged ${tests}/target/programs/unprivileged.c)
rtfit_test_program(heap-client ${tests}/trace/programs/heap_client.c)
target_compile_options(heap-client PRIVATE -O2 -g)
rtfit_test_program(vector-stores vector_stores.c)
target_link_libraries(vector-stores PRIVATE rtfit_core)
rtfit_test_program(frames ${tests}/jobs/programs/frames.c)
rtfit_test_program(frames-marked ${tests}/jobs/programs/frames.c)
target_compile_definitions(frames-marked PRIVATE MARKED)
add_library(frame-library MODULE ${tests}/jobs/programs/frame_library.c)
set_target_properties(frame-library PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/programs")
# As distributions build them: with signed return addresses.
foreach(program frames frames-marked frame-library)
  target_compile_options(${program} PRIVATE -O2 -mbranch-protection=standard)
endforeach()
