rtfit_test(model model_test.c)
rtfit_test(simulator simulator_test.c)
