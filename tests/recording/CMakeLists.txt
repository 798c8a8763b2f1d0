rtfit_test(samples samples_test.c)
