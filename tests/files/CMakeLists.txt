foreach(name format_1 kill limits names)
  rtfit_test(${name} ${name}_test.c)
endforeach()
