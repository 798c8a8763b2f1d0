add_test(NAME gpu.patch.compile
         COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/compile.py"
                 "${PROJECT_BINARY_DIR}/patch-inputs")
set_tests_properties(gpu.patch.compile PROPERTIES FIXTURES_SETUP gpu_patch_inputs TIMEOUT 900)

add_library(patch_test_support STATIC sample.c rig.c tools.c)
target_link_libraries(patch_test_support PUBLIC rtfit_test_support executor)

rtfit_test(workloads workloads_test.c ../workloads/control.c ../workloads/cooperative.c
           ../workloads/memory.c ../workloads/numeric.c)
foreach(name calls channel command refusals)
  rtfit_test(${name} ${name}_test.c)
endforeach()

foreach(name calls channel command refusals workloads)
  target_link_libraries(gpu.patch.${name} PRIVATE patch_test_support)
  set_tests_properties(gpu.patch.${name} PROPERTIES
                       FIXTURES_REQUIRED "gpu_patch_inputs;gpu_workloads;gpu_corpus")
endforeach()

add_test(NAME gpu.patch.corpus
         COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/corpus.py" "${PROJECT_BINARY_DIR}")
set_tests_properties(gpu.patch.corpus PROPERTIES FIXTURES_REQUIRED gpu_corpus PROCESSORS 2
                     TIMEOUT 900)
