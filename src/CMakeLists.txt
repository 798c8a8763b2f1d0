pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
                  sqlite3 jansson yaml-0.1 libzstd liblz4 libelf libdw)
find_library(DEMANGLER iberty)

file(GLOB_RECURSE models CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/models/*.yaml"
     "${PROJECT_SOURCE_DIR}/models/*.isa" "${PROJECT_SOURCE_DIR}/models/*.ptx"
     "${PROJECT_SOURCE_DIR}/models/*.css")
add_custom_command(
  OUTPUT shipped_files.c
  COMMAND ${CMAKE_COMMAND} -DMODELS=${PROJECT_SOURCE_DIR}/models -DOUTPUT=shipped_files.c
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${models} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c)
list(FILTER core_sources EXCLUDE REGEX "^(api|cli)/")
add_library(rtfit_core STATIC ${core_sources} ../firmware/ddr_sampler.c shipped_files.c)
target_include_directories(rtfit_core PUBLIC . ..)
target_link_libraries(rtfit_core PUBLIC PkgConfig::LIBRARIES Threads::Threads m ${CMAKE_DL_LIBS})
target_link_libraries(rtfit_core PUBLIC ${DEMANGLER})
if(RTFIT_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_compile_options(rtfit_core PUBLIC ${sanitizers})
  target_link_options(rtfit_core PUBLIC ${sanitizers})
endif()

# The GPU code for shared objects that other programs load, which cannot be sanitized.
if(RTFIT_SANITIZE)
  set(gpu_sources ${core_sources})
  list(FILTER gpu_sources INCLUDE REGEX
       "^(base/|gpu/|bandwidth/charge_lookup|target/(gate/bucket|gpu/settings|gpu/tool_file|helper_path|trace/symbols)\\.c)")
  add_library(rtfit_gpu_plain STATIC ${gpu_sources} shipped_files.c)
  target_include_directories(rtfit_gpu_plain PUBLIC .)
  target_link_libraries(rtfit_gpu_plain PUBLIC PkgConfig::LIBRARIES Threads::Threads m ${DEMANGLER})
else()
  add_library(rtfit_gpu_plain ALIAS rtfit_core)
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(rtfit ${cli_sources})
target_link_libraries(rtfit PRIVATE rtfit_core)
set_target_properties(rtfit PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
install(TARGETS rtfit DESTINATION bin)

file(GLOB api_sources CONFIGURE_DEPENDS api/*.c)
add_library(rtfit_library SHARED ${api_sources})
target_link_libraries(rtfit_library PRIVATE rtfit_core)
set_target_properties(rtfit_library PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
rtfit_public_library(rtfit_library rtfit rtfit ${CMAKE_INSTALL_LIBDIR})
