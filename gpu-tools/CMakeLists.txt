# The shipped tools. They see the public headers alone, as a user's own tool does.
set(folder "${PROJECT_BINARY_DIR}/lib/rtfit/gpu-tools")
add_custom_target(gpu-tools)
add_dependencies(rtfit gpu-tools)

add_library(gpu_tools_common OBJECT common.c)

function(rtfit_gpu_tool name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE gpu_tools_common rtfit-gpu)
  target_link_options(${name} PRIVATE -Wl,-z,defs)
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${folder}"
                        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/..")
  add_dependencies(gpu-tools ${name})
  install(TARGETS ${name} DESTINATION lib/rtfit/gpu-tools)
endfunction()

rtfit_gpu_tool(instr-count instr_count.c)
rtfit_gpu_tool(opcode-hist opcode_hist.c)
rtfit_gpu_tool(mem-trace mem_trace.c accel_sim.c)
rtfit_gpu_tool(mem-divergence mem_divergence.c)
rtfit_gpu_tool(reg-trace reg_trace.c)
rtfit_gpu_tool(replace-fmul replace_fmul.c)
rtfit_gpu_tool(traffic traffic.c traffic_probes.c traffic_report.c)

# Inline probes need no compiler. Without one, a tool that makes calls says what it lacks.
find_program(NVCC nvcc HINTS /usr/local/cuda/bin)
if(NVCC)
  set(script "${CMAKE_CURRENT_SOURCE_DIR}/compile-device-code")
  set(headers "${PROJECT_SOURCE_DIR}/include/rtfit")
  add_custom_command(
    OUTPUT "${folder}/device.fatbin"
    COMMAND ${CMAKE_COMMAND} -E env "NVCC=${NVCC}" "${script}"
            "${CMAKE_CURRENT_SOURCE_DIR}/device.cu" "${folder}/device.fatbin"
    DEPENDS device.cu "${script}" "${headers}/gpu_device.h" "${headers}/gpu_sender.h")
  add_custom_target(gpu_tools_device_code DEPENDS "${folder}/device.fatbin")
  add_dependencies(gpu-tools gpu_tools_device_code)
  install(FILES "${folder}/device.fatbin" DESTINATION lib/rtfit/gpu-tools)
endif()
