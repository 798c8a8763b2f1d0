pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(rtfit_test_support STATIC ${support_sources})
target_include_directories(rtfit_test_support PUBLIC .)
target_compile_definitions(rtfit_test_support PUBLIC
                           SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(rtfit_test_support PUBLIC rtfit_core PkgConfig::CMOCKA)

include(../cmake/fuzz.cmake)
rtfit_add_subdirectories(.)
