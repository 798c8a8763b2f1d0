add_library(sass_test_support STATIC listing.c samples.c examples.c)
target_link_libraries(sass_test_support PUBLIC rtfit_test_support)

foreach(name IN ITEMS decode encode table corpus forms effects disasm)
  rtfit_test(${name} ${name}_test.c)
  target_link_libraries(gpu.sass.${name} PRIVATE sass_test_support)
endforeach()
set_tests_properties(gpu.sass.corpus gpu.sass.forms gpu.sass.effects gpu.sass.disasm
                     PROPERTIES FIXTURES_REQUIRED gpu_corpus)

rtfit_fuzzer(decoder decoder_fuzzer.c)
add_executable(decoder_seeds decoder_seeds.c)
target_link_libraries(decoder_seeds PRIVATE sass_test_support)
if(RTFIT_SANITIZE)
  # The fuzzer adds to its folder, which is therefore made anew, so that every run is the same.
  add_test(NAME gpu.sass.fuzz
           COMMAND sh -c "rm -rf seeds && mkdir seeds && ./decoder_seeds seeds && exec \"$@\"" sh
                   "${PROJECT_BINARY_DIR}/fuzz/decoder" -seed=1 -runs=300000 -max_len=32 seeds)
endif()
