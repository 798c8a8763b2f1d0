# What is installed beside the programs and libraries, and the Debian package. Every path is
# relative to the prefix, so an installed tree can be moved.
include(CMakePackageConfigHelpers)

install(DIRECTORY ../include/rtfit DESTINATION include)
install(PROGRAMS ../gpu-tools/compile-device-code DESTINATION bin RENAME rtfit-compile-device-code)
install(FILES rtfit.bash DESTINATION share/bash-completion/completions RENAME rtfit)
install(FILES ../README.md DESTINATION share/doc/rtfit)
install(FILES ../LICENSE DESTINATION share/doc/rtfit RENAME copyright)
install(DIRECTORY ../docs ../examples ../models DESTINATION share/doc/rtfit USE_SOURCE_PERMISSIONS)

# rtfit writes its own man pages, which a cross build can only have it do under an emulator.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_command(OUTPUT man1/rtfit.1 DEPENDS rtfit COMMAND rtfit help --man-pages man1)
  add_custom_target(man-pages ALL DEPENDS man1/rtfit.1)
  install(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/man1" DESTINATION share/man)
endif()

file(RELATIVE_PATH prefix_from_pkgconfig "/prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig" /prefix)
string(REGEX REPLACE "/$" "" prefix_from_pkgconfig "${prefix_from_pkgconfig}")
foreach(library rtfit rtfit-gpu)
  configure_file(${library}.pc.in ${library}.pc @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${library}.pc"
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

install(EXPORT rtfit FILE rtfit-config.cmake NAMESPACE rtfit::
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/rtfit)
write_basic_package_version_file(rtfit-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/rtfit-config-version.cmake"
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/rtfit)

# dpkg-shlibdeps cannot see into a sysroot, so the libraries are listed, and a test checks the list.
# The package asks for the C library that it was compiled against.
find_file(FEATURES_HEADER features.h)
file(STRINGS "${FEATURES_HEADER}" glibc REGEX "define[ \t]+__GLIBC_MINOR__")
string(REGEX MATCH "[0-9]+$" glibc "${glibc}")
set(depends "libc6 (>= 2.${glibc})" libdw1 libelf1 libjansson4 liblz4-1 libsqlite3-0 libxxhash0
            libyaml-0-2 libzstd1)
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libpfm4, qemu-user")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The rtfit authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "memory use, bandwidth and deadlines of unmodified programs")
set(CPACK_PACKAGE_DESCRIPTION "For real-time software on chips whose CPUs and accelerators share
one DRAM. It records programs, predicts their memory use and run time,
plans bandwidth budgets and enforces them.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_SOURCE_DIR}/triggers")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_STRIP_FILES ON)
include(CPack)
