# The executor goes into the stand-in driver, so it is never sanitized.
add_library(executor STATIC atomic.c control.c convert.c counts.c exchange.c integer.c latency.c
            launch.c logic.c memory.c operands.c program.c real.c relocate.c spaces.c special.c
            splits.c step.c timing.c warp.c)
target_compile_options(executor PRIVATE -frounding-math -ffp-contract=off)
target_link_libraries(executor PUBLIC rtfit_gpu_plain)
