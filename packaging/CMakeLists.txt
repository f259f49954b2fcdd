# What `make install` and the Debian package hold. The programs and libraries go into HEDDLE_HOME,
# where they find each other as they do in the build, and relative links lead there.
function(install_link link target)
  cmake_path(GET link PARENT_PATH folder)
  cmake_path(GET link FILENAME name)
  file(CREATE_LINK ${target} ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${folder})
endfunction()

install(TARGETS heddle DESTINATION ${HEDDLE_HOME}/bin)
install(TARGETS heddle-compile heddle-node-server DESTINATION ${HEDDLE_HOME}/libexec)
install(TARGETS libheddle heddle-opencl heddle-clock
  LIBRARY DESTINATION ${HEDDLE_HOME}/lib NAMELINK_SKIP)
install(TARGETS heddle-node heddle-preload bcm_host DESTINATION ${HEDDLE_HOME}/lib/node)
install(FILES ${PROJECT_BINARY_DIR}/lib/node/bcm_host.h ${PROJECT_BINARY_DIR}/lib/node/libbcm_host.so
  DESTINATION ${HEDDLE_HOME}/lib/node)
foreach(kind aarch64 arm)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/node/${kind} DESTINATION ${HEDDLE_HOME}/lib/node OPTIONAL)
endforeach()
foreach(version 1.x 2.0 2.3 3.0)
  install(TARGETS libvortex-${version} DESTINATION ${HEDDLE_HOME}/lib/vortex-${version})
endforeach()
foreach(folder lib lib/vortex-2.3 lib/vortex-3.0)
  install(FILES ${PROJECT_BINARY_DIR}/${folder}/libvortex-heddle.so
    DESTINATION ${HEDDLE_HOME}/${folder})
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/heddle DESTINATION ${HEDDLE_HOME}/lib)
install_link(bin/heddle ../${HEDDLE_HOME}/bin/heddle)
install_link(lib/libheddle.so.0 ../${HEDDLE_HOME}/lib/libheddle.so.0)
install_link(lib/libheddle.so libheddle.so.0)

install(FILES ${PROJECT_SOURCE_DIR}/include/heddle.h ${PROJECT_SOURCE_DIR}/include/heddle_plugin.h
  DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/vortex DESTINATION include/heddle)
install(FILES ${PROJECT_SOURCE_DIR}/docs/heddle.1 DESTINATION share/man/man1)
install(FILES heddle.bash DESTINATION share/bash-completion/completions RENAME heddle)
# Debian's zsh looks in the first folder under /usr/local, and in the second under /usr.
install(FILES heddle.zsh DESTINATION share/zsh/site-functions RENAME _heddle)
install_link(share/zsh/vendor-completions/_heddle ../site-functions/_heddle)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
        ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md DESTINATION share/doc/heddle)
install(FILES ${PROJECT_SOURCE_DIR}/bench/README.md DESTINATION share/doc/heddle/bench)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/heddle RENAME copyright)
cmake_path(SET libclc_licence NORMALIZE
  ${HEDDLE_LIBCLC}/../../../share/doc/libclc-${OLDEST_LLVM}/copyright)
install(FILES ${libclc_licence} DESTINATION share/doc/heddle RENAME copyright.libclc OPTIONAL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/heddle PATTERN *.1 EXCLUDE)

configure_file(by_prefix.cmake.in by_prefix.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/by_prefix.cmake)

# The libraries that the programs link with are found by dpkg-shlibdeps, except LLVM's, which
# they reach through another package's link. The rest here is what they run and read.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libllvm${LLVM_MAJOR}, clang-${LLVM_MAJOR}, lld-${LLVM_MAJOR}, \
llvm-spirv-15 | llvm-spirv-19, spirv-tools, libc6-dev, picolibc-riscv64-unknown-elf, gcc-riscv64-unknown-elf")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# It must also find the C library of what ARM programs preload. That is the sysroot's and no
# dependency, so it is shown a copy that belongs to no package.
foreach(libc HEDDLE_ARM_LIBC HEDDLE_ARM32_LIBC)
  list(APPEND CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_CURRENT_BINARY_DIR}/${libc})
  file(GLOB libraries ${${libc}}/lib/libc.so.6 ${${libc}}/lib/ld-linux-*)
  file(COPY ${libraries} DESTINATION ${CMAKE_CURRENT_BINARY_DIR}/${libc})
endforeach()
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS OFF)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "qemu-user, debian-archive-keyring")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS pkgconf)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The heddle project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "run, check and profile programs for small GPUs")
set(CPACK_PACKAGE_DESCRIPTION
  "heddle runs unmodified OpenCL, Vortex and Raspberry Pi 4 GPU programs on a
simulated GPU. It gives their bugs by source line, and says where the lanes
and cycles go. Other programs do not see its OpenCL device.")
include(CPack)
