rtfit_test(core core_test.c)

rtfit_test_program(play-counters play_counters.c)
rtfit_test(thread thread_test.c ../target/privilege.c)
add_dependencies(firmware.thread play-counters)
set_tests_properties(firmware.thread PROPERTIES RESOURCE_LOCK last_cpu)

rtfit_test(image image_test.c)
add_dependencies(firmware.image play-counters)
if(TARGET ddr-sampler)
  rtfit_bare_image(bare-counters "${PROJECT_BINARY_DIR}/programs/bare-counters.bin"
                   "${CMAKE_CURRENT_SOURCE_DIR}/bare_counters.c")
  add_dependencies(firmware.image bare-counters)
endif()
