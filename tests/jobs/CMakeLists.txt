rtfit_test_program(frames programs/frames.c)
rtfit_test_program(frames-marked programs/frames.c)
target_compile_definitions(frames-marked PRIVATE MARKED)
add_library(frame-library MODULE programs/frame_library.c)
set_target_properties(frame-library PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/programs")
