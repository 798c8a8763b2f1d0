set(src "${PROJECT_SOURCE_DIR}/src")
rtfit_inject_library(cache-model cache.c follow_exec.c plugin.c
                     ${src}/target/counter/emulator.c ${src}/base/array.c ${src}/base/error.c
                     ${src}/base/text.c ${src}/base/word_list.c)
# Drops the parts of those files that need the rest of the library.
target_compile_options(cache-model PRIVATE -O2 -ffunction-sections)
target_link_options(cache-model PRIVATE -Wl,--gc-sections)
target_link_libraries(cache-model PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
