cmake_minimum_required(VERSION 3.16)
project(branches C)

if(NOT TARGET rtfit::gpu)
  find_package(rtfit 0.1 REQUIRED)
endif()
add_library(branches MODULE branches.c)
target_link_libraries(branches PRIVATE rtfit::gpu)
set_target_properties(branches PROPERTIES PREFIX "")
