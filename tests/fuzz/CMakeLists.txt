file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c)
rtfit_fuzzer(parsers ${sources} LINK_OPTIONS -Wl,--wrap=open)

if(RTFIT_SANITIZE)
  # A folder of seeds is a target. Each gets about as much time, so the slow ones get fewer runs.
  set(slow perf ewarp rmm torch tables model board system plan job-markers)
  file(GLOB names CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/seeds" seeds/*)
  foreach(name IN LISTS names)
    set(runs 1500)
    if(name IN_LIST slow)
      set(runs 400)
    endif()
    add_test(NAME fuzz.${name}
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" "${PROJECT_BINARY_DIR}/fuzz/parsers"
                     "${CMAKE_CURRENT_BINARY_DIR}" ${name} -seed=1 -runs=${runs})
  endforeach()
endif()
