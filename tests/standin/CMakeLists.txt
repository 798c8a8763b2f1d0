# The stand-in for NVIDIA's driver (standin.h). Programs find it with LD_LIBRARY_PATH=$PROGRAMS/standin.
add_library(standin_cuda SHARED allocator.c contexts.c lookup.c memory.c settings.c)
target_include_directories(standin_cuda PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(standin_cuda PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(standin_cuda PRIVATE -Wl,-Bsymbolic)
set_target_properties(standin_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/programs/standin")
