rtfit_test(gate gate_test.c)
rtfit_test(phased phased_test.c machine.c)
rtfit_test(qos qos_test.c machine.c)

rtfit_test_program(opencl-commands programs/opencl_commands.c)
target_link_libraries(opencl-commands PRIVATE OpenCL ${CMAKE_DL_LIBS})

rtfit_test(opencl opencl_test.c ../target/privilege.c)
add_dependencies(accelerator.opencl opencl-commands)
set_tests_properties(accelerator.opencl PROPERTIES
                     ENVIRONMENT "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")

rtfit_test(cuda cuda_test.c ../target/privilege.c)
target_link_libraries(accelerator.cuda PRIVATE workload_harness)
add_dependencies(accelerator.cuda gpu-finder gpu-workloads)
set_tests_properties(accelerator.cuda PROPERTIES FIXTURES_REQUIRED "gpu_workloads;gpu_device_code"
                     ENVIRONMENT "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
