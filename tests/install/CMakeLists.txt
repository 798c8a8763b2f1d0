rtfit_test(install install_test.c)
set_tests_properties(install.install PROPERTIES TIMEOUT 1200 COST 100)
add_dependencies(install.install pedestrian rtfit_library man-pages)

rtfit_test(arm_package arm_package_test.c)
set_tests_properties(install.arm_package PROPERTIES FIXTURES_REQUIRED arm_build)
