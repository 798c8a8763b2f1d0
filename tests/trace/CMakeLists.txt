add_library(traced STATIC traced.c)
target_link_libraries(traced PUBLIC rtfit_test_support)

# A test that traces commands itself. It stands one folder below the build, as helper_path() needs.
function(rtfit_trace_test name)
  rtfit_test(${name} ${name}_test.c)
  target_link_libraries(trace.${name} PRIVATE traced)
  set_target_properties(trace.${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  if(ARGN)
    add_dependencies(trace.${name} ${ARGN})
  endif()
endfunction()

rtfit_trace_test(opencl)
