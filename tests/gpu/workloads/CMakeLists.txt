rtfit_test_program(gpu-workloads main.c ways.c control.c cooperative.c memory.c numeric.c)
target_link_libraries(gpu-workloads PRIVATE standin_gpu m)

# A test that reads BUILD_DIR "/workloads" sets FIXTURES_REQUIRED to gpu_workloads.
add_test(NAME gpu.workloads.compile
         COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/compile.py" "${PROJECT_BINARY_DIR}/workloads")
set_tests_properties(gpu.workloads.compile PROPERTIES FIXTURES_SETUP gpu_workloads TIMEOUT 900)

add_library(workload_harness STATIC accesses.c harness.c)
target_link_libraries(workload_harness PUBLIC rtfit_test_support)

foreach(name driver faults real_trace tools ways workloads)
  rtfit_test(${name} ${name}_test.c)
  target_link_libraries(gpu.workloads.${name} PRIVATE workload_harness)
  add_dependencies(gpu.workloads.${name} gpu-workloads)
  set_tests_properties(gpu.workloads.${name} PROPERTIES FIXTURES_REQUIRED gpu_workloads)
endforeach()
target_link_libraries(gpu.workloads.driver PRIVATE standin_gpu)
set_tests_properties(gpu.workloads.tools PROPERTIES FIXTURES_REQUIRED "gpu_workloads;gpu_device_code")
