set(src "${PROJECT_SOURCE_DIR}/src")
rtfit_inject_library(job-function calls.c instructions.c plugin.c
                     ${src}/target/jobs/function_search.c ${src}/target/jobs/function_symbols.c
                     ${src}/gpu/binary/demangle.c ${src}/base/array.c ${src}/base/error.c
                     ${src}/base/text.c)
# Drops the parts of those files that need the rest of the library.
target_compile_options(job-function PRIVATE -O2 -ffunction-sections)
target_link_options(job-function PRIVATE -Wl,--gc-sections)
target_link_libraries(job-function PRIVATE dw elf ${DEMANGLER} Threads::Threads ${CMAKE_DL_LIBS})
