# The kinds of target that the tree builds.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Adds every folder directly under DIR that has a CMakeLists.txt.
function(rtfit_add_subdirectories dir)
  file(GLOB lists CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${dir}/*/CMakeLists.txt")
  foreach(list IN LISTS lists)
    get_filename_component(folder "${list}" DIRECTORY)
    add_subdirectory("${folder}")
  endforeach()
endfunction()

# A shared object that is loaded into another program. It is never sanitized, because the
# sanitizers' runtime has to be the first library of a process. helper_path() finds it.
function(rtfit_inject_library name)
  add_library(${name} MODULE ${ARGN})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}")
  set_target_properties(${name} PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/rtfit")
  add_dependencies(rtfit ${name})
  install(TARGETS ${name} DESTINATION lib/rtfit)
endfunction()

# Makes TARGET the public library libFILE.so, with the symbols of packaging/libFILE.map and no
# others. Other projects know it as rtfit::NAME.
function(rtfit_public_library target file name destination)
  set(map "${PROJECT_SOURCE_DIR}/packaging/lib${file}.map")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${map}")
  # Asking for each by name takes it from an archive even where nothing else calls it.
  file(STRINGS "${map}" symbols REGEX "^ +rtfit_")
  list(TRANSFORM symbols REPLACE " +(.+)[^a-z0-9_]$" "-Wl,--undefined=\\1")
  target_link_options(${target} PRIVATE ${symbols} "-Wl,--version-script=${map}"
                      -Wl,-z,defs,--as-needed)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file} EXPORT_NAME ${name}
                        VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS "${map}")
  add_library(rtfit::${name} ALIAS ${target})
  install(TARGETS ${target} EXPORT rtfit LIBRARY DESTINATION ${destination}
          INCLUDES DESTINATION include)
endfunction()

# A cmocka test of the sources given. Its name in CTest is its folder and NAME: base.units.
function(rtfit_test name)
  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}/tests" "${CMAKE_CURRENT_SOURCE_DIR}")
  string(REPLACE "/" "." full_name "${folder}/${name}")
  add_executable(${full_name} ${ARGN})
  target_link_libraries(${full_name} PRIVATE rtfit_test_support)
  add_dependencies(${full_name} rtfit)
  add_test(NAME ${full_name} COMMAND ${full_name})
  set_tests_properties(${full_name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77)
endfunction()

# A program for tests and benchmarks to run rtfit on: plain, like a user's, in $PROGRAMS.
function(rtfit_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE Threads::Threads)
  set_target_properties(${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/programs")
endfunction()

# A benchmark that links the library, left in the build's bench folder.
function(rtfit_benchmark name)
  add_executable(bench-${name} ${ARGN})
  target_link_libraries(bench-${name} PRIVATE rtfit_core)
  set_target_properties(bench-${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench/bin")
endfunction()
