# librtfit-gpu.so: the public GPU API, which tools link, and the runtime that the hooks load.
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(rtfit-gpu SHARED ${sources} ../hooks/gate_client.c)
target_include_directories(rtfit-gpu PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(rtfit-gpu PRIVATE rtfit_gpu_plain PkgConfig::XXHASH ${CMAKE_DL_LIBS})
target_link_options(rtfit-gpu PRIVATE -Wl,-z,nodelete,-Bsymbolic)
set_target_properties(rtfit-gpu PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/rtfit")
add_dependencies(rtfit rtfit-gpu)
rtfit_public_library(rtfit-gpu rtfit-gpu gpu lib/rtfit)
