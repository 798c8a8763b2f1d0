rtfit_test_program(gpu-finder programs/finder.c)
target_include_directories(gpu-finder PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(gpu-finder PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(gpu-finder PROPERTIES BUILD_RPATH "${PROJECT_BINARY_DIR}/programs/standin-gpu")
add_dependencies(gpu-finder standin_gpu)

add_library(odd-tool MODULE programs/odd_tool.c)
target_link_libraries(odd-tool PRIVATE rtfit-gpu)
set_target_properties(odd-tool PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/programs")

# A test of a tool that makes calls requires gpu_device_code, for a build that found no nvcc.
set(device_code "${PROJECT_BINARY_DIR}/lib/rtfit/gpu-tools/device.fatbin")
set(tools "${PROJECT_SOURCE_DIR}/gpu-tools")
if(NVCC)
  add_test(NAME gpu.runtime.device_code COMMAND test -s "${device_code}")
else()
  add_test(NAME gpu.runtime.device_code
           COMMAND ${CMAKE_COMMAND} -E env "NVCC=${PROJECT_BINARY_DIR}/corpus/bin/nvcc"
                   "${tools}/compile-device-code" "${tools}/device.cu" "${device_code}")
  set_tests_properties(gpu.runtime.device_code PROPERTIES FIXTURES_REQUIRED gpu_corpus)
endif()
set_tests_properties(gpu.runtime.device_code PROPERTIES FIXTURES_SETUP gpu_device_code)

foreach(name control faults record waiting)
  rtfit_test(${name} ${name}_test.c)
  add_dependencies(gpu.runtime.${name} gpu-finder odd-tool)
  set_tests_properties(gpu.runtime.${name} PROPERTIES
                       FIXTURES_REQUIRED "gpu_workloads;gpu_device_code"
                       ENVIRONMENT "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
endforeach()
