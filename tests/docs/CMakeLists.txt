rtfit_test(manual manual_test.c)
