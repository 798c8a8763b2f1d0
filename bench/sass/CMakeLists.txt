rtfit_benchmark(sass sass.c)
