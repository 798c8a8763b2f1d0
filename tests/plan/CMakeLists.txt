rtfit_test(plan_file plan_file_test.c)

add_library(rtfit_plan_worlds STATIC world.c simulator.c world_system.c)
target_include_directories(rtfit_plan_worlds PUBLIC ..)
target_link_libraries(rtfit_plan_worlds PUBLIC rtfit_core)
foreach(name soundness search)
  rtfit_test(${name} ${name}_test.c)
  target_link_libraries(plan.${name} PRIVATE rtfit_plan_worlds)
endforeach()
