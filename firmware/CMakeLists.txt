# The image for a bare aarch64 core. src/CMakeLists.txt builds the same core into rtfit itself.

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64" AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  set(RTFIT_IMAGE_CC "${CMAKE_C_COMPILER}" CACHE FILEPATH "GCC for aarch64")
  set(RTFIT_IMAGE_OBJCOPY "${CMAKE_OBJCOPY}" CACHE FILEPATH "objcopy for aarch64")
endif()
find_program(RTFIT_IMAGE_CC aarch64-linux-gnu-gcc)
find_program(RTFIT_IMAGE_OBJCOPY aarch64-linux-gnu-objcopy)
if(NOT RTFIT_IMAGE_CC OR NOT RTFIT_IMAGE_OBJCOPY)
  message(STATUS "The bare-metal sampler's image is left out: it needs gcc-aarch64-linux-gnu")
  return()
endif()

# rtfit_bare_image(TARGET OUTPUT SOURCE...): a flat image, entered at image_main(base).
function(rtfit_bare_image name output)
  set(bare "${PROJECT_SOURCE_DIR}/firmware/aarch64")
  file(GLOB headers "${PROJECT_SOURCE_DIR}/firmware/*.h")
  get_filename_component(folder "${output}" DIRECTORY)
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${RTFIT_IMAGE_CC}" -std=c11 -O2 -Wall -Wextra -Wconversion -ffreestanding -nostdlib
            -mgeneral-regs-only -mstrict-align -mcmodel=tiny -fno-pie -fno-stack-protector
            -fno-jump-tables -fno-asynchronous-unwind-tables -static -no-pie -Wl,--build-id=none
            -T "${bare}/image.ld" "${bare}/start.S" ${ARGN} -o ${name}.elf
    COMMAND ${CMAKE_COMMAND} -E make_directory "${folder}"
    COMMAND "${RTFIT_IMAGE_OBJCOPY}" -O binary ${name}.elf "${output}"
    DEPENDS "${bare}/image.ld" "${bare}/start.S" ${headers} ${ARGN}
    VERBATIM)
  add_custom_target(${name} DEPENDS "${output}")
endfunction()

set(image "${PROJECT_BINARY_DIR}/lib/rtfit/ddr-sampler.bin")
rtfit_bare_image(ddr-sampler "${image}" "${CMAKE_CURRENT_SOURCE_DIR}/aarch64/main.c"
                 "${CMAKE_CURRENT_SOURCE_DIR}/ddr_sampler.c")
add_dependencies(rtfit ddr-sampler)
install(FILES "${image}" DESTINATION lib/rtfit)
