include(programs/programs.cmake)

rtfit_test(pairing pairing_test.c)
foreach(name function markers trial)
  rtfit_test(${name} ${name}_test.c recorded.c ../target/privilege.c)
  add_dependencies(jobs.${name} frames frames-marked frame-library workload unprivileged)
  set_tests_properties(jobs.${name} PROPERTIES RESOURCE_LOCK last_cpu)
endforeach()
