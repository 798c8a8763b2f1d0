# The stand-ins for NVIDIA's driver (standin.h). A program finds one through LD_LIBRARY_PATH:
# $PROGRAMS/standin only allocates, and $PROGRAMS/standin-gpu also runs kernels.
add_library(standin_common OBJECT allocator.c contexts.c lookup.c memory.c settings.c)
target_include_directories(standin_common PRIVATE "${PROJECT_SOURCE_DIR}/src")

function(standin_library name folder)
  add_library(${name} SHARED $<TARGET_OBJECTS:standin_common> ${ARGN})
  target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE -Wl,-Bsymbolic -Wl,-z,defs -Wl,--exclude-libs,ALL)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/programs/${folder}")
endfunction()

standin_library(standin_cuda standin inert.c)

file(GLOB running CONFIGURE_DEPENDS running/*.c)
standin_library(standin_gpu standin-gpu ${running})
target_include_directories(standin_gpu PRIVATE ..)
target_link_libraries(standin_gpu PRIVATE executor)
# Its thread may outlive a dlclose.
target_link_options(standin_gpu PRIVATE -Wl,-z,nodelete -Wl,--as-needed)
