# libFuzzer programs. Only clang has libFuzzer, so these are compiled apart from everything else.

if(POLICY CMP0116)
  cmake_policy(SET CMP0116 NEW)
endif()

find_program(FUZZ_COMPILER clang)
set(fuzz_flags -std=c11 -D_GNU_SOURCE -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined
               -fno-sanitize-recover=all
               -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src)
set(fuzz_library "${PROJECT_BINARY_DIR}/fuzz/librtfit.a")

function(rtfit_fuzz_object object source)
  if(POLICY CMP0116)
    set(headers DEPFILE "${object}.d")
  endif()
  add_custom_command(OUTPUT "${object}" DEPENDS "${source}" ${headers}
                     COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${FUZZ_COMPILER} ${fuzz_flags} -MMD
                             -MF "${object}.d" -c "${source}" -o "${object}")
endfunction()

# The parsers, instrumented once for all the fuzzers.
function(rtfit_add_fuzz_library)
  set(src "${PROJECT_SOURCE_DIR}/src")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${src}/base/*.c" "${src}/gpu/*.c"
       "${src}/import/*.c" "${src}/recording/*.c")
  list(FILTER sources EXCLUDE REGEX "_inputs\\.c$")
  foreach(name bandwidth/board_file bandwidth/budget memory/gmai_file memory/model memory/model_read
               plan/fields plan/plan_read plan/system_read report/dossier/measurements
               report/escape target/apply/journal target/counter/event_names target/counter/pmu
               target/cpus target/ddr/map target/ddr/reader target/ddr/source
               target/jobs/marker_log target/trace/ring target/trace/smaps
               ../inject/gpu-runtime/cache_layout ../inject/hooks/eh_frame ../inject/hooks/frame_rule)
    list(APPEND sources "${src}/${name}.c")
  endforeach()
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/fuzz")
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH name "${PROJECT_SOURCE_DIR}" "${source}")
    string(REPLACE "/" "." name "${name}")
    set(object "${PROJECT_BINARY_DIR}/fuzz/${name}.o")
    rtfit_fuzz_object("${object}" "${source}")
    list(APPEND objects "${object}")
  endforeach()
  add_custom_command(OUTPUT "${fuzz_library}" DEPENDS ${objects}
                     COMMAND ${CMAKE_COMMAND} -E remove -f "${fuzz_library}"
                     COMMAND ${CMAKE_AR} rcs "${fuzz_library}" ${objects})
  add_custom_target(fuzz_library DEPENDS "${fuzz_library}")
endfunction()

# Leaves the program NAME in the build's fuzz folder. Only a sanitized build has it by default.
function(rtfit_fuzzer name)
  cmake_parse_arguments(fuzzer "" "" LINK_OPTIONS ${ARGN})
  set(program "${PROJECT_BINARY_DIR}/fuzz/${name}")
  foreach(source IN LISTS fuzzer_UNPARSED_ARGUMENTS)
    rtfit_fuzz_object("${program}.${source}.o" "${CMAKE_CURRENT_SOURCE_DIR}/${source}")
    list(APPEND objects "${program}.${source}.o")
  endforeach()
  # rtfit_core comes second, so it supplies only what is not instrumented.
  add_custom_command(
    OUTPUT "${program}" DEPENDS ${objects} "${fuzz_library}" fuzz_library rtfit_core
    COMMAND ${FUZZ_COMPILER} ${fuzz_flags} ${fuzzer_LINK_OPTIONS} ${objects} "${fuzz_library}"
            $<TARGET_FILE:rtfit_core> ${LIBRARIES_LDFLAGS} ${DEMANGLER} -o "${program}")
  if(RTFIT_SANITIZE)
    set(by_default ALL)
  endif()
  add_custom_target(fuzz-${name} ${by_default} DEPENDS "${program}")
endfunction()

rtfit_add_fuzz_library()
