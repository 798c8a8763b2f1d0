set(reference_dir "${CMAKE_CURRENT_BINARY_DIR}/reference")
add_test(NAME gpu.flow.reference
         COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/reference.py"
                 "${PROJECT_BINARY_DIR}/corpus" "${reference_dir}")
set_tests_properties(gpu.flow.reference PROPERTIES FIXTURES_REQUIRED gpu_corpus
                     FIXTURES_SETUP gpu_flow_reference PROCESSORS 2 TIMEOUT 1500)

rtfit_test(nvdisasm nvdisasm_test.c)
target_compile_definitions(gpu.flow.nvdisasm PRIVATE REFERENCE_DIR="${reference_dir}")
set_tests_properties(gpu.flow.nvdisasm PROPERTIES FIXTURES_REQUIRED gpu_flow_reference)

rtfit_test(liveness liveness_test.c program.c)

rtfit_test(listing listing_test.c ../binary/inputs.c)
set_tests_properties(gpu.flow.listing PROPERTIES FIXTURES_REQUIRED gpu_binary_inputs)
