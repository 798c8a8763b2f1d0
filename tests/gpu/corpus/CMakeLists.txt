# A test that reads BUILD_DIR "/corpus" sets FIXTURES_REQUIRED to gpu_corpus.
add_test(NAME gpu.corpus
         COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/build.py" "${PROJECT_BINARY_DIR}/corpus")
set_tests_properties(gpu.corpus PROPERTIES FIXTURES_SETUP gpu_corpus PROCESSORS 2 TIMEOUT 1500)
