add_library(check_test_support STATIC mutant.c)
target_link_libraries(check_test_support PUBLIC patch_test_support)

foreach(name IN ITEMS code_faults file_faults rewrite_faults command selftest)
  rtfit_test(${name} ${name}_test.c)
  target_link_libraries(gpu.check.${name} PRIVATE check_test_support)
  set_tests_properties(gpu.check.${name} PROPERTIES
                       FIXTURES_REQUIRED "gpu_corpus;gpu_patch_inputs;gpu_workloads")
endforeach()
add_dependencies(gpu.check.selftest standin_gpu)
set_tests_properties(gpu.check.selftest PROPERTIES FIXTURES_REQUIRED "gpu_workloads;gpu_device_code")
