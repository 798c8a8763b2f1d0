rtfit_test_program(timed-calls timed_calls.c)
target_link_libraries(timed-calls PRIVATE standin_cuda OpenCL)
