# The toolchain for aarch64 Linux. RTFIT_SYSROOT is a folder with the target's libraries and headers.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
if(NOT CMAKE_C_COMPILER)
  set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
endif()

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES RTFIT_SYSROOT)
if(NOT IS_DIRECTORY "${RTFIT_SYSROOT}")
  message(FATAL_ERROR "Set RTFIT_SYSROOT to the target's root folder, or use scripts/build-arm64.")
endif()
set(CMAKE_SYSROOT "${RTFIT_SYSROOT}")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

set(ENV{PKG_CONFIG_PATH} "")
set(ENV{PKG_CONFIG_SYSROOT_DIR} "${RTFIT_SYSROOT}")
set(ENV{PKG_CONFIG_LIBDIR} "${RTFIT_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig")
foreach(folder usr/lib usr/share)
  set(ENV{PKG_CONFIG_LIBDIR} "$ENV{PKG_CONFIG_LIBDIR}:${RTFIT_SYSROOT}/${folder}/pkgconfig")
endforeach()

find_program(RTFIT_EMULATOR qemu-aarch64)
if(RTFIT_EMULATOR)
  set(CMAKE_CROSSCOMPILING_EMULATOR "${RTFIT_EMULATOR}" -L "${RTFIT_SYSROOT}")
endif()
