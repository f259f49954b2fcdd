# The DRM core: as a library for native programs, and as a server for ARM ones.
sources_in(files api/drm api/drm/v3d api/drm/powervr)
add_library(drm_core OBJECT ${files})
target_link_libraries(drm_core PUBLIC device)
target_include_directories(drm_core SYSTEM PRIVATE ${libdrm_INCLUDE_DIRS} ${HEDDLE_V3D_DRM}
  ${HEDDLE_PVR_DRM})
api_library(heddle-drm MODULE drm/local api/drm/local/local.c)
target_link_libraries(heddle-drm PRIVATE drm_core)
add_executable(heddle-drm-server api/drm/server/server.c)
target_link_libraries(heddle-drm-server drm_core)
set_target_properties(heddle-drm-server PROPERTIES OUTPUT_NAME heddle-drm
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)

# What is preloaded goes into any program, so it needs nothing but the C library.
set(shared label preload/nodes preload/paths preload/exec preload/qemu preload/layer_vulkan)
set(native preload/core_here)
set(arm channel preload/core_remote preload/layer_opencl preload/layer_gles)
foreach(list shared native arm)
  list(TRANSFORM ${list} REPLACE ".+" ${CMAKE_CURRENT_SOURCE_DIR}/api/drm/\\0.c)
endforeach()
add_library(heddle-preload MODULE ${shared} ${native})
target_include_directories(heddle-preload PRIVATE .)
target_compile_options(heddle-preload PRIVATE -fno-sanitize=all -fvisibility=hidden)
target_link_options(heddle-preload PRIVATE -fno-sanitize=all -Qunused-arguments
  LINKER:-soname,libheddle-preload.so)
set_target_properties(heddle-drm heddle-preload PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/drm)

# Here the ARM one's own files only get the warnings and the linter.
add_library(arm_preload_sources OBJECT ${arm})
target_include_directories(arm_preload_sources PRIVATE .)

if(EXISTS ${HEDDLE_ARM_LIBC}/lib/libc.so.6)
  set(output ${PROJECT_BINARY_DIR}/lib/drm/aarch64/libheddle-preload.so)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/drm/aarch64)
  file(GLOB headers api/drm/*.h api/drm/preload/*.h)
  add_custom_command(OUTPUT ${output} DEPENDS ${shared} ${arm} ${headers} VERBATIM
    COMMAND ${CMAKE_C_COMPILER} --target=aarch64-linux-gnu -O2 -D_GNU_SOURCE -fPIC
      -fvisibility=hidden -mno-outline-atomics -I ${CMAKE_CURRENT_SOURCE_DIR} -nostdlibinc
      -isystem ${HEDDLE_ARM_LIBC}/include -idirafter ${HEDDLE_VULKAN} ${shared} ${arm}
      -shared -nostdlib -fuse-ld=lld -Wl,-z,defs,-soname,libheddle-preload.so
      ${HEDDLE_ARM_LIBC}/lib/libc.so.6 ${HEDDLE_ARM_LIBC}/lib/libc_nonshared.a -o ${output})
  add_custom_target(heddle-arm-preload ALL DEPENDS ${output})
endif()
