add_compile_definitions(HEDDLE_VERSION="${PROJECT_VERSION}"
  LLVM_MAJOR="${LLVM_MAJOR}"
  CLANG_PATH="${HEDDLE_LLVM}/bin/clang" LLD_PATH="${HEDDLE_LLVM}/bin/ld.lld")

function(sources_in result)
  list(TRANSFORM ARGN APPEND /*.c)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# A library of one folder. It may use the libraries named after it, what those may use, and no
# others. scripts/lint holds its includes to that.
file(WRITE ${PROJECT_BINARY_DIR}/layers.txt "")
function(layer name)
  sources_in(files ${name})
  string(REPLACE / _ name ${name})
  add_library(${name} STATIC ${files})
  target_link_libraries(${name} PUBLIC ${ARGN})
  list(JOIN ARGN " " used)
  file(APPEND ${PROJECT_BINARY_DIR}/layers.txt "${name} ${used}\n")
endfunction()

# More folders of a library.
function(layer_parts name)
  sources_in(files ${ARGN})
  target_sources(${name} PRIVATE ${files})
endfunction()

layer(base)
target_include_directories(base PUBLIC . ../include)
layer(sysroot base)
layer(lir base)
layer(module lir)
layer(engine lir m)
layer_parts(engine engine/cache engine/schedule engine/native)
layer(texture engine module)
layer(machine base PkgConfig::inih)
layer(compiler/toolchain module machine PkgConfig::libdw)
layer(tools/profile machine)
layer(report module tools_profile m PkgConfig::jansson)
layer_parts(report report/gather report/profile report/diff report/sweep report/html report/sarif
  report/perfetto)
layer(tools engine report)
layer(capture engine machine PkgConfig::zstd)
layer(target tools texture capture compiler_toolchain)
layer(tools/check target)
layer(tools/timing target)
layer(tools/trace target)
layer(tools/debug target)

# A target is one folder, with all below it. It also needs its row in target/targets.c.
function(gpu_target name)
  layer(target/${name} tools_check tools_timing ${ARGN})
  file(GLOB parts CONFIGURE_DEPENDS target/${name}/*/*.c)
  target_sources(target_${name} PRIVATE ${parts})
  target_link_libraries(target INTERFACE target_${name})
endfunction()

gpu_target(generic)
layer(target/qpu target) # what the VideoCores share
gpu_target(v3d target_qpu)
gpu_target(vc4 target_qpu)
gpu_target(rogue target_generic)
gpu_target(vortex PkgConfig::libdw)
target_link_libraries(machine INTERFACE target) # for that table

layer(device tools_check tools_trace tools_debug)
target_compile_options(machine PRIVATE --embed-dir=${PROJECT_SOURCE_DIR}/machines)

# The interpreter's handlers, for one host instruction set and each of some warp widths.
function(add_handlers isa chunk flags)
  foreach(width ${ARGN})
    set(table handlers_${isa}_${width})
    set(lanes ${chunk})
    if(width LESS chunk)
      set(lanes ${width})
    endif()
    add_library(${table} OBJECT engine/interp/handlers.c)
    target_link_libraries(${table} PRIVATE base)
    target_compile_definitions(${table} PRIVATE
      TABLE=${table} WIDTH=${width} CHUNK=${lanes})
    target_compile_options(${table} PRIVATE -Wno-psabi ${flags})
    # Instrumenting a wide table takes minutes, and the narrow ones have the same source.
    if(width GREATER 4)
      target_compile_options(${table} PRIVATE -fno-sanitize=all)
    endif()
    target_sources(engine PRIVATE $<TARGET_OBJECTS:${table}>)
  endforeach()
endfunction()

target_sources(engine PRIVATE engine/interp/interp.c)
add_handlers(portable 8 "" 1 4 8 16 32 64)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_handlers(avx2 8 "-march=x86-64-v3;-mno-vzeroupper" 1 4 8 16 32 64)
  add_handlers(avx512 16 "-march=x86-64-v4;-mno-vzeroupper" 16 32 64)
endif()

include(engine/native/native.cmake)

sources_in(files cli cli/debug cli/sweep api/sim api/executable api/replay)
add_executable(heddle ${files} api/node/preload/qemu.c)
target_link_libraries(heddle device sysroot PkgConfig::libedit)

# A library that exports only what the exports.map of its folder lists. None is ever unloaded,
# because its threads may outlive the host's last call.
function(api_library target type folder)
  add_library(${target} ${type} ${ARGN})
  target_link_libraries(${target} PRIVATE device)
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/${folder}/exports.map
    LINKER:-Bsymbolic,-z,nodelete,-z,defs,--gc-sections)
endfunction()

sources_in(files api/library)
api_library(libheddle SHARED library ${files})
target_include_directories(libheddle PUBLIC ${PROJECT_SOURCE_DIR}/include)
set_target_properties(libheddle PROPERTIES OUTPUT_NAME heddle SOVERSION 0)

sources_in(files api/opencl)
api_library(heddle-opencl MODULE opencl ${files})
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/etc/OpenCL/vendors/heddle.icd
  CONTENT "$<TARGET_FILE:heddle-opencl>\n")

# libvortex.so for one generation, from the files that all share and the ones named.
function(vortex_library generation)
  set(target libvortex-${generation})
  set(files device launch_thread heap notes counters perf_lines common ${ARGN})
  list(TRANSFORM files REPLACE ".+" api/vortex/\\0.c)
  api_library(${target} SHARED vortex ${files})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME vortex
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/vortex-${generation})
endfunction()

vortex_library(1.x fixed_kernel api_1)
vortex_library(2.0 fixed_kernel api_2_0)
vortex_library(2.3 buffers api_2_2)
vortex_library(3.0 buffers
  3.0/devices 3.0/driver 3.0/launches 3.0/modules 3.0/older 3.0/queues 3.0/registers 3.0/transfers)
foreach(version 2.3 3.0)
  add_custom_command(TARGET libvortex-${version} POST_BUILD
    COMMAND ln -sf libvortex.so $<TARGET_FILE_DIR:libvortex-${version}>/libvortex-heddle.so)
endforeach()
add_custom_command(TARGET libvortex-2.3 POST_BUILD
  COMMAND ln -sf vortex-2.3/libvortex.so ${PROJECT_BINARY_DIR}/lib/libvortex-heddle.so)

# It is preloaded into any program, so it needs nothing but the C library.
add_library(heddle-clock MODULE api/clock/clock.c)
target_include_directories(heddle-clock PRIVATE .)
target_compile_options(heddle-clock PRIVATE -fno-sanitize=all -fvisibility=default)
target_link_options(heddle-clock PRIVATE -fno-sanitize=all -Qunused-arguments)

include(api/node/node.cmake)
include(compiler/compiler.cmake)
