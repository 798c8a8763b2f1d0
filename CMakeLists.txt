cmake_minimum_required(VERSION 3.16)
project(rtfit VERSION 0.1.0 LANGUAGES C)

option(RTFIT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(RTFIT_TESTS "Build the tests and the benchmarks" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wformat=2 -Werror
                    -Wno-format-nonliteral -Wno-missing-field-initializers)
add_compile_definitions(_GNU_SOURCE RTFIT_VERSION="${PROJECT_VERSION}")
include_directories(include)

include(cmake/targets.cmake)
add_subdirectory(src)
rtfit_add_subdirectories(inject)

if(RTFIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  rtfit_add_subdirectories(bench)
  rtfit_add_subdirectories(examples)
endif()
