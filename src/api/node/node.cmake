# What serves device nodes: as a library for native programs, and as a server for ARM ones.
sources_in(files api/node api/node/route api/drm api/drm/v3d api/drm/powervr api/mailbox)
add_library(node_core OBJECT ${files})
target_link_libraries(node_core PUBLIC device)
target_include_directories(node_core SYSTEM PRIVATE ${libdrm_INCLUDE_DIRS} ${HEDDLE_V3D_DRM}
  ${HEDDLE_PVR_DRM})
api_library(heddle-node MODULE node/local api/node/local/local.c)
target_link_libraries(heddle-node PRIVATE node_core)
add_executable(heddle-node-server api/node/server/server.c)
target_link_libraries(heddle-node-server node_core)
set_target_properties(heddle-node-server PROPERTIES OUTPUT_NAME heddle-node
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)

# What is preloaded goes into any program, so it needs nothing but the C library.
set(shared label preload/nodes preload/paths preload/time64 preload/peripherals preload/traps
  preload/exec preload/qemu preload/layer_vulkan)
set(native preload/core_here)
set(arm channel preload/core_remote preload/layer_opencl preload/layer_gles)
set(bcm_host bcm_host/bcm_host)
foreach(list shared native arm bcm_host)
  list(TRANSFORM ${list} REPLACE ".+" ${CMAKE_CURRENT_SOURCE_DIR}/api/node/\\0.c)
endforeach()
set(folder ${PROJECT_BINARY_DIR}/lib/node)
configure_file(api/node/bcm_host/bcm_host.h ${folder}/bcm_host.h COPYONLY)

function(link_bcm_host place)
  file(MAKE_DIRECTORY ${place})
  file(CREATE_LINK libbcm_host.so.0 ${place}/libbcm_host.so SYMBOLIC)
endfunction()

add_library(heddle-preload MODULE ${shared} ${native})
add_library(bcm_host MODULE ${bcm_host})
set_target_properties(bcm_host PROPERTIES SUFFIX .so.0)
link_bcm_host(${folder})
foreach(target heddle-preload bcm_host)
  target_include_directories(${target} PRIVATE .)
  target_compile_options(${target} PRIVATE -fno-sanitize=all -fvisibility=hidden)
  target_link_options(${target} PRIVATE -fno-sanitize=all -Qunused-arguments
    LINKER:-soname,$<TARGET_FILE_NAME:${target}>)
endforeach()
set_target_properties(heddle-node heddle-preload bcm_host PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})

# Here the ARM one's own files only get the warnings and the linter.
add_library(arm_preload_sources OBJECT ${arm})
target_include_directories(arm_preload_sources PRIVATE .)

# Both libraries for one kind of ARM, if its C library is there.
function(arm_libraries name libc triple option)
  if(NOT EXISTS ${libc}/lib/libc.so.6)
    return()
  endif()
  link_bcm_host(${folder}/${name})
  file(GLOB headers api/node/*.h api/node/*/*.h)
  file(GLOB loader ${libc}/lib/ld-linux-*)
  set(libheddle-preload.so ${shared} ${arm})
  set(libbcm_host.so.0 ${bcm_host})
  foreach(library libheddle-preload.so libbcm_host.so.0)
    set(output ${folder}/${name}/${library})
    add_custom_command(OUTPUT ${output} DEPENDS ${${library}} ${headers} VERBATIM
      COMMAND ${CMAKE_C_COMPILER} --target=${triple} ${option} -O2 -D_GNU_SOURCE -fPIC
        -fvisibility=hidden -I ${CMAKE_CURRENT_SOURCE_DIR} -nostdlibinc -isystem ${libc}/include
        -idirafter ${HEDDLE_VULKAN} ${${library}} -shared -nostdlib -fuse-ld=lld
        -Wl,-z,defs,--as-needed,-soname,${library} ${libc}/lib/libc.so.6
        ${libc}/lib/libc_nonshared.a ${loader} -o ${output})
    add_custom_target(${name}-${library} ALL DEPENDS ${output})
  endforeach()
endfunction()

arm_libraries(aarch64 ${HEDDLE_ARM_LIBC} aarch64-linux-gnu -mno-outline-atomics)
arm_libraries(arm ${HEDDLE_ARM32_LIBC} arm-linux-gnueabihf -mcpu=cortex-a7)
