rtfit_test(pickle pickle_test.c)
rtfit_test(rmm_log rmm_log_test.c)
rtfit_test(torch_snapshot torch_snapshot_test.c)
