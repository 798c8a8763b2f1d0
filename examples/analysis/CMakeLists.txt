cmake_minimum_required(VERSION 3.16)
project(smallest-budget C)

if(NOT TARGET rtfit::rtfit)
  find_package(rtfit 0.1 REQUIRED)
endif()
add_executable(smallest-budget smallest_budget.c)
target_link_libraries(smallest-budget PRIVATE rtfit::rtfit)
