rtfit_test(command_line command_line_test.c)
rtfit_test(predict predict_test.c)
