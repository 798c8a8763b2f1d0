# For this machine, and for the ARM one.
rtfit_test_program(frames ${CMAKE_CURRENT_LIST_DIR}/frames.c)
rtfit_test_program(frames-marked ${CMAKE_CURRENT_LIST_DIR}/frames.c)
target_compile_definitions(frames-marked PRIVATE MARKED)
add_library(frame-library MODULE ${CMAKE_CURRENT_LIST_DIR}/frame_library.c)
set_target_properties(frame-library PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/programs")
