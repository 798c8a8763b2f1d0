rtfit_test(units units_test.c)
rtfit_test(text text_test.c)
rtfit_test(yaml yaml_test.c)
rtfit_test(map map_test.c)
