# One boot runs every script in guest/. Each NAME_test.c then judges what the scripts left.
set(results "${CMAKE_CURRENT_BINARY_DIR}/results")
file(GLOB scripts CONFIGURE_DEPENDS guest/*.sh)
add_test(NAME arm.build COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/build")
add_test(NAME arm.boot COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/machine" --built "${results}" ${scripts})
set_tests_properties(arm.build PROPERTIES FIXTURES_SETUP arm_build TIMEOUT 900)
set_tests_properties(arm.boot PROPERTIES FIXTURES_REQUIRED arm_build FIXTURES_SETUP arm_boot
                     TIMEOUT 900)

add_library(arm_guest STATIC guest.c)
target_compile_definitions(arm_guest PRIVATE RESULTS_DIR="${results}")
target_link_libraries(arm_guest PUBLIC rtfit_test_support)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_test.c)
foreach(test IN LISTS tests)
  string(REPLACE "_test.c" "" name "${test}")
  rtfit_test(${name} ${test})
  target_link_libraries(arm.${name} PRIVATE arm_guest)
  set_tests_properties(arm.${name} PROPERTIES FIXTURES_REQUIRED arm_boot)
endforeach()
target_link_libraries(arm.tracing PRIVATE traced)
