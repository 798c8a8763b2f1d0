rtfit_test_program(empty-jobs empty_jobs.c)
