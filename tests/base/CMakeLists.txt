rtfit_test(units units_test.c)
rtfit_test(text text_test.c)
