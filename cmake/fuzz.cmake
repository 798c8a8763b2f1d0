# libFuzzer programs. Only clang has libFuzzer, so these are compiled apart from everything else.

find_program(FUZZ_COMPILER clang)
set(fuzz_flags -std=c11 -D_GNU_SOURCE -O1 -g -fsanitize=fuzzer,address,undefined
               -fno-sanitize-recover=all
               -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src)
set(fuzz_library "${PROJECT_BINARY_DIR}/fuzz/librtfit.a")

# The code that the fuzzers reach, instrumented once for all of them.
function(rtfit_add_fuzz_library)
  set(src "${PROJECT_SOURCE_DIR}/src")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${src}/base/*.c" "${src}/gpu/*.c")
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${src}/base/*.h" "${src}/gpu/*.h"
       "${PROJECT_SOURCE_DIR}/include/*.h")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/fuzz")
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH name "${src}" "${source}")
    string(REPLACE "/" "." name "${name}")
    set(object "${PROJECT_BINARY_DIR}/fuzz/${name}.o")
    add_custom_command(OUTPUT "${object}" DEPENDS "${source}" ${headers}
                       COMMAND ${FUZZ_COMPILER} ${fuzz_flags} -c "${source}" -o "${object}")
    list(APPEND objects "${object}")
  endforeach()
  add_custom_command(OUTPUT "${fuzz_library}" DEPENDS ${objects}
                     COMMAND ${CMAKE_COMMAND} -E remove -f "${fuzz_library}"
                     COMMAND ${CMAKE_AR} rcs "${fuzz_library}" ${objects})
  add_custom_target(fuzz_library DEPENDS "${fuzz_library}")
endfunction()

# Leaves the program NAME in the build's fuzz folder. Only a sanitized build has it by default.
function(rtfit_fuzzer name source)
  set(program "${PROJECT_BINARY_DIR}/fuzz/${name}")
  # rtfit_core comes second, so it supplies only the shipped tables.
  add_custom_command(
    OUTPUT "${program}" DEPENDS "${source}" "${fuzz_library}" fuzz_library rtfit_core
    COMMAND ${FUZZ_COMPILER} ${fuzz_flags} "${CMAKE_CURRENT_SOURCE_DIR}/${source}" "${fuzz_library}"
            $<TARGET_FILE:rtfit_core> ${LIBRARIES_LDFLAGS} ${DEMANGLER} -o "${program}")
  if(RTFIT_SANITIZE)
    set(by_default ALL)
  endif()
  add_custom_target(fuzz-${name} ${by_default} DEPENDS "${program}")
endfunction()

rtfit_add_fuzz_library()
