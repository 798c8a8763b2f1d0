file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(aligned|malloc)\\.c$")
# The gate and the model of OpenCL's traffic take these from the library. They need only libc.
foreach(shared base/array base/error base/map base/number bandwidth/charge_lookup target/gate/bucket)
  list(APPEND sources "${PROJECT_SOURCE_DIR}/src/${shared}.c")
endforeach()
add_library(hook_objects OBJECT ${sources})
target_include_directories(hook_objects PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}")
target_compile_options(hook_objects PRIVATE -fasynchronous-unwind-tables)

# Two libraries, so that a program whose malloc is not traced calls it directly.
rtfit_inject_library(rtfit-hooks aligned.c)
rtfit_inject_library(rtfit-hooks-malloc aligned.c malloc.c)
target_compile_definitions(rtfit-hooks-malloc PRIVATE TRACE_MALLOC)

foreach(library rtfit-hooks rtfit-hooks-malloc)
  target_link_libraries(${library} PRIVATE hook_objects Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${library} PRIVATE -Wl,-z,defs,-z,nodelete,--as-needed,-Bsymbolic-functions
                      "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endforeach()
