rtfit_test_program(opencl-commands programs/opencl_commands.c)
target_link_libraries(opencl-commands PRIVATE OpenCL ${CMAKE_DL_LIBS})
