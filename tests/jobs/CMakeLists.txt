rtfit_test_program(frames programs/frames.c)
rtfit_test_program(frames-marked programs/frames.c)
target_compile_definitions(frames-marked PRIVATE MARKED)
add_library(frame-library MODULE programs/frame_library.c)
set_target_properties(frame-library PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/programs")

rtfit_test(pairing pairing_test.c)
foreach(name function markers trial)
  rtfit_test(${name} ${name}_test.c recorded.c ../target/privilege.c)
  add_dependencies(jobs.${name} frames frames-marked frame-library workload unprivileged)
  set_tests_properties(jobs.${name} PROPERTIES RESOURCE_LOCK last_cpu)
endforeach()
