rtfit_test(worst_case worst_case_test.c behaviours.c)
rtfit_test(predictor predictor_test.c behaviours.c)
rtfit_test(board board_test.c)
rtfit_test(dram_fit dram_fit_test.c)
