foreach(name format_1 kill limits names)
  rtfit_test(${name} ${name}_test.c)
endforeach()
set_tests_properties(files.kill PROPERTIES RESOURCE_LOCK last_cpu)
