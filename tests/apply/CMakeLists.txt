add_library(standin-kernel MODULE standin/kernel.c standin/memguard.c standin/resctrl.c)
target_link_libraries(standin-kernel PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(standin-kernel PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/programs")

foreach(name command gate jailhouse memguard qos regulator resctrl transaction)
  rtfit_test(${name} ${name}_test.c machine.c ../target/privilege.c)
  add_dependencies(apply.${name} standin-kernel workload)
endforeach()
