# The device runtime, built for each version into lib/heddle. Included by compiler.cmake.
set(runtime ${CMAKE_CURRENT_LIST_DIR})
set(installed ${PROJECT_BINARY_DIR}/lib/heddle)
set(device_flags -nostdlibinc -isystem ${HEDDLE_PICOLIBC}/include -I ${runtime}/include)
set(rv32_flags --target=riscv32-unknown-elf -march=rv32imaf -mabi=ilp32f)
set(rv64_flags --target=riscv64-unknown-elf -march=rv64imafd -mabi=lp64d -mcmodel=medany)

file(GLOB copied CONFIGURE_DEPENDS RELATIVE ${runtime}
  ${runtime}/include/*.h ${runtime}/include/c++/*.h ${runtime}/link.ld)
foreach(file ${copied})
  configure_file(${runtime}/${file} ${installed}/${file} COPYONLY)
endforeach()

# These two see the variables of device_runtime. GNU ld 2.40 cannot link clang's DWARF 5.
function(device_compile output source)
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  string(MAKE_C_IDENTIFIER ${source}-${name} depfile)
  add_custom_command(OUTPUT ${output} DEPENDS ${runtime}/${source} DEPFILE ${depfile}.d
    COMMAND ${HEDDLE_LLVM}/bin/clang ${rv${xlen}_flags} ${device_flags} -I ${PROJECT_SOURCE_DIR}/src
      -D__VORTEX__=${version} -O2 -gdwarf-4 -gline-tables-only -ffile-prefix-map=${PROJECT_SOURCE_DIR}=heddle
      -fdebug-compilation-dir=. -Wall -Wextra -Wno-missing-field-initializers -Werror
      -ffunction-sections -fdata-sections -ftls-model=local-exec ${ARGN}
      -MD -MF ${depfile}.d -c ${runtime}/${source} -o ${output}
    VERBATIM)
endfunction()

function(device_archive archive)
  foreach(source ${ARGN})
    list(APPEND members ${CMAKE_CURRENT_BINARY_DIR}/${name}/${source}.o)
    device_compile(${CMAKE_CURRENT_BINARY_DIR}/${name}/${source}.o ${source})
  endforeach()
  add_custom_command(OUTPUT ${archive} DEPENDS ${members}
    COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
    COMMAND ${HEDDLE_LLVM}/bin/llvm-ar rcs ${archive} ${members})
endfunction()

# The further arguments are its start-up files. A program that has its own gets only support.a.
function(device_runtime name version xlen)
  set(folder ${installed}/${name})
  device_archive(${folder}/runtime.a halt.S print.c printf_record.c program.c system.c)
  device_archive(${folder}/support.a by_lane.S foreign.c half.c streams.c)
  # With -g, a debugger finds blockIdx and its kin.
  device_compile(${folder}/spawn.bc spawn.c
    -g -emit-llvm -fconvergent-functions -Xclang -disable-llvm-passes)
  foreach(start ${ARGN})
    device_compile(${folder}/${start}.o ${start}.S)
    list(APPEND starts ${folder}/${start}.o)
  endforeach()
  add_custom_target(runtime-${name} ALL
    DEPENDS ${folder}/runtime.a ${folder}/support.a ${folder}/spawn.bc ${starts})
endfunction()

device_runtime(vortex-1.x 1 32 start launch)
device_runtime(vortex-2.3 2 32 start launch)
device_runtime(vortex-2.3-rv64 2 64 start)
device_runtime(vortex-3.0 3 32 start launch entry)
device_runtime(vortex-3.0-rv64 3 64 start entry)

# This is never built. It tells the linter the flags of code for the device.
file(GLOB programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/cc/*.c
  ${runtime}/*.c ${PROJECT_SOURCE_DIR}/bench/vortex/*.c ${PROJECT_SOURCE_DIR}/examples/primes.c
  ${PROJECT_SOURCE_DIR}/examples/dot8.c
  ${PROJECT_SOURCE_DIR}/tests/library/triple.c)
list(FILTER programs EXCLUDE REGEX "_plugin\\.c$")
add_library(device_programs OBJECT EXCLUDE_FROM_ALL ${programs})
target_compile_options(device_programs PRIVATE ${rv32_flags} ${device_flags} -D__VORTEX__=2 -w)
target_include_directories(device_programs PRIVATE ${PROJECT_SOURCE_DIR}/src)
