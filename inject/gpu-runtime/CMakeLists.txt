# librtfit-gpu.so: the public GPU API, which tools link, and the runtime that the hooks load.
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(rtfit-gpu SHARED ${sources})
target_include_directories(rtfit-gpu PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(rtfit-gpu PRIVATE rtfit_gpu_plain PkgConfig::XXHASH ${CMAKE_DL_LIBS})
target_link_options(rtfit-gpu PRIVATE -Wl,-z,defs,-z,nodelete,--as-needed,-Bsymbolic
                    -Wl,--exclude-libs,libiberty.a)
set_target_properties(rtfit-gpu PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/rtfit")
add_dependencies(rtfit rtfit-gpu)

# It has every function of the GPU's public headers, also those that the runtime does not call.
file(GLOB headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/rtfit/*.h")
list(FILTER headers INCLUDE REGEX "/(cubin|flow|gpu_[a-z]+|liveness|sass|source_lines)\\.h$")
list(FILTER headers EXCLUDE REGEX "/gpu_sender\\.h$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
foreach(header IN LISTS headers)
  file(READ "${header}" text)
  string(REGEX MATCHALL "rtfit_[a-z0-9_]+\\(" functions "${text}")
  list(TRANSFORM functions REPLACE "(.+)\\($" "-Wl,--undefined=\\1")
  target_link_options(rtfit-gpu PRIVATE ${functions})
endforeach()
