set(inputs "${CMAKE_CURRENT_BINARY_DIR}/inputs")
add_test(NAME gpu.binary.inputs
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/build-inputs" "${PROJECT_BINARY_DIR}/corpus/bin"
                 "${inputs}")
set_tests_properties(gpu.binary.inputs PROPERTIES FIXTURES_REQUIRED gpu_corpus
                     FIXTURES_SETUP gpu_binary_inputs)

foreach(name list containers bad_input cuobjdump)
  rtfit_test(${name} ${name}_test.c inputs.c)
  set_tests_properties(gpu.binary.${name} PROPERTIES FIXTURES_REQUIRED gpu_binary_inputs)
endforeach()

rtfit_fuzzer(containers fuzz.c)
if(RTFIT_SANITIZE)
  # The first folder would receive new inputs. It is emptied, so that every run is the same.
  set(found "${CMAKE_CURRENT_BINARY_DIR}/found")
  add_test(NAME gpu.binary.fuzz
           COMMAND sh -c "rm -rf '${found}' && mkdir '${found}' && exec \"$@\"" sh
                   "${PROJECT_BINARY_DIR}/fuzz/containers" -seed=1 -runs=30000 -timeout=60
                   "${found}" "${inputs}/seeds")
  set_tests_properties(gpu.binary.fuzz PROPERTIES FIXTURES_REQUIRED gpu_binary_inputs)
endif()
