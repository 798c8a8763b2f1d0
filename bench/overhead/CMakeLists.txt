rtfit_test_program(lost-time lost_time.c)
