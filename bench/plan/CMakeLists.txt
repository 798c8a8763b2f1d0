rtfit_benchmark(tightness tightness.c)
target_link_libraries(bench-tightness PRIVATE rtfit_plan_worlds)
