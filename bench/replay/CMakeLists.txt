rtfit_benchmark(replay replay.c)
