rtfit_benchmark(intervals intervals.c)
