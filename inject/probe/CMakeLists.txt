# The worker is never sanitized, because the sanitizers would replace the malloc that it studies.
set(source "${PROJECT_SOURCE_DIR}/src")
file(GLOB subjects CONFIGURE_DEPENDS "${source}/target/probe/subject*.c")
add_executable(probe-worker worker.c ${subjects}
               ${source}/target/probe/cuda_driver.c
               ${source}/target/probe/library.c ${source}/target/probe/mappings.c
               ${source}/memory/infer/trial.c
               ${source}/base/error.c ${source}/base/number.c ${source}/base/units.c
               ${source}/base/array.c ${source}/base/file.c ${source}/base/numeral.c
               ${source}/base/text.c)
target_include_directories(probe-worker PRIVATE "${source}")
target_link_libraries(probe-worker PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(probe-worker PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/rtfit")
add_dependencies(rtfit probe-worker)
install(TARGETS probe-worker DESTINATION lib/rtfit)
