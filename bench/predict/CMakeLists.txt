rtfit_benchmark(make-recording make_recording.c)
