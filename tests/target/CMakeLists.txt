rtfit_test_program(workload programs/workload.c)
rtfit_test_program(workload-static programs/workload.c)
target_link_options(workload-static PRIVATE -static)
rtfit_test_program(unprivileged programs/unprivileged.c)

rtfit_test(events events_test.c)
rtfit_test(ledger ledger_test.c)
rtfit_test(sampler sampler_test.c)
rtfit_test(multiplexing multiplexing_test.c)
# It runs the recorder itself, which looks for lib/rtfit in the folder above.
set_target_properties(target.multiplexing PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
foreach(name beside cache_model calibrate doctor hold load record record_faults regulator verify)
  rtfit_test(${name} ${name}_test.c privilege.c)
  add_dependencies(target.${name} workload workload-static unprivileged)
  # These pin programs to the last CPU, and some of them stall it.
  set_tests_properties(target.${name} PROPERTIES RESOURCE_LOCK last_cpu)
endforeach()
