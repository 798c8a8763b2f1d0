add_library(traced STATIC traced.c)
target_link_libraries(traced PUBLIC rtfit_test_support)

# The test NAME, which runs the programs that follow.
function(rtfit_trace_test name)
  rtfit_test(${name} ${name}_test.c)
  target_link_libraries(trace.${name} PRIVATE traced)
  if(ARGN)
    add_dependencies(trace.${name} ${ARGN})
  endif()
endfunction()

rtfit_test_program(cuda-client programs/cuda_client.c)
target_link_libraries(cuda-client PRIVATE standin_cuda)

# The finder reaches its plug-in by its own run path, which a wrapper of dlopen would lose.
add_library(cuda-plugin MODULE programs/cuda_plugin.c)
target_link_libraries(cuda-plugin PRIVATE standin_cuda ${CMAKE_DL_LIBS})
set_target_properties(cuda-plugin PROPERTIES PREFIX "")
rtfit_test_program(cuda-finder programs/cuda_finder.c)
target_include_directories(cuda-finder PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(cuda-finder PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(cuda-finder PROPERTIES BUILD_RPATH "${CMAKE_CURRENT_BINARY_DIR}")

rtfit_test_program(opencl-client programs/opencl_client.c)
target_link_libraries(opencl-client PRIVATE OpenCL)
rtfit_test_program(vulkan-client programs/vulkan_client.c)
target_link_libraries(vulkan-client PRIVATE vulkan ${CMAKE_DL_LIBS})

rtfit_test_program(heap-client programs/heap_client.c)
rtfit_test_program(heap-client-fixed programs/heap_client.c)
target_compile_options(heap-client-fixed PRIVATE -fno-pie)
target_link_options(heap-client-fixed PRIVATE -no-pie)

rtfit_test_program(host-client programs/host_client.c)
rtfit_test_program(host-client-static programs/host_client.c)
target_link_options(host-client-static PRIVATE -static)

rtfit_test_program(launcher programs/launcher.c)

# The test compiles this for each API. It is a target so that the linters know how.
add_library(declarations OBJECT programs/declarations.c)
target_include_directories(declarations PRIVATE "${PROJECT_SOURCE_DIR}/src")

rtfit_trace_test(census)
rtfit_trace_test(channel heap-client)
rtfit_trace_test(cuda cuda-client cuda-finder cuda-plugin)
rtfit_trace_test(drivers opencl-client vulkan-client)
rtfit_trace_test(heap heap-client heap-client-fixed)
rtfit_trace_test(host host-client)
rtfit_trace_test(nvidia standin_cuda)
rtfit_trace_test(processes heap-client host-client-static launcher)

# Both may install the same compiler.
set_tests_properties(trace.nvidia PROPERTIES DEPENDS gpu.corpus)
