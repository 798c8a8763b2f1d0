rtfit_test(plan_file plan_file_test.c)
