cmake_minimum_required(VERSION 3.25)
file(STRINGS include/heddle.h version REGEX "^#define HEDDLE_VERSION_")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
project(heddle VERSION ${version} LANGUAGES C)

file(STRINGS .llvm-version OLDEST_LLVM)
if(NOT CMAKE_C_COMPILER_ID STREQUAL Clang OR CMAKE_C_COMPILER_VERSION VERSION_LESS OLDEST_LLVM)
  message(FATAL_ERROR
    "heddle needs clang ${OLDEST_LLVM} or later for its vector extensions; run `make` to set it up")
endif()
# heddle runs and links with the LLVM of the clang that builds it.
string(REGEX MATCH "^[0-9]+" LLVM_MAJOR ${CMAKE_C_COMPILER_VERSION})

option(HEDDLE_TESTS "Build the tests" OFF)
option(HEDDLE_FUZZ "Build the harnesses of tests/fuzz with libFuzzer" OFF)
option(HEDDLE_WERROR "Treat warnings as errors" OFF)
set(HEDDLE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
set(HEDDLE_LLVM /usr/lib/llvm-${LLVM_MAJOR} CACHE PATH "Where LLVM ${LLVM_MAJOR} is")
set(HEDDLE_LIBLLVM ${HEDDLE_LLVM}/lib/libLLVM.so CACHE FILEPATH
  "LLVM's library; a cross build names that for its target")
set(HEDDLE_ARM_LIBC /usr/aarch64-linux-gnu CACHE PATH
  "The C library for arm64; without it, no such program can run")
set(HEDDLE_ARM32_LIBC /usr/arm-linux-gnueabihf CACHE PATH "The same for armhf")
set(HEDDLE_LIBCLC ${PROJECT_BINARY_DIR}/libclc/usr/lib/clc/nvptx--.bc CACHE FILEPATH
  "libclc ${OLDEST_LLVM} for the nvptx target, with that for nvptx64 beside it")
cmake_path(REPLACE_FILENAME HEDDLE_LIBCLC nvptx64--.bc OUTPUT_VARIABLE HEDDLE_LIBCLC64)
if(NOT EXISTS ${HEDDLE_LIBCLC} OR NOT EXISTS ${HEDDLE_LIBCLC64})
  message(FATAL_ERROR "${HEDDLE_LIBCLC} or its twin is missing. Name libclc ${OLDEST_LLVM}'s with "
    "-DHEDDLE_LIBCLC=, or on Debian run: BUILD=${PROJECT_BINARY_DIR} scripts/install-packages unpack")
endif()

# Installed, this folder of the prefix is laid out as the build is.
set(HEDDLE_HOME lib/heddle)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_INSTALL_MESSAGE NEVER)

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE)
# Valgrind 3.19 gives up on a program that loads clang's DWARF 5.
add_compile_options(
  -O2 -gdwarf-4 -gline-tables-only -ffp-contract=off -fno-math-errno
  -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wmissing-prototypes -Wimplicit-fallthrough -Wundef
  -Wvla -Wno-missing-field-initializers $<$<BOOL:${HEDDLE_WERROR}>:-Werror>)
add_link_options(-fuse-ld=lld)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_compile_options(-fsigned-char)
endif()
if(HEDDLE_FUZZ)
  set(HEDDLE_SANITIZE address,undefined)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(HEDDLE_SANITIZE)
  # A shared runtime, so that programs built without it can preload it and then load the ICD.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-resource-dir
    OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(SANITIZER_FOLDER ${resources}/lib/linux)
  add_compile_options(-O1 -fsanitize=${HEDDLE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${HEDDLE_SANITIZE} -shared-libsan -Wl,-rpath,${SANITIZER_FOLDER})
endif()
if(HEDDLE_SANITIZE MATCHES thread)
  add_library(thread_sanitizer INTERFACE)
  target_sources(thread_sanitizer INTERFACE
    $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${PROJECT_SOURCE_DIR}/tests/hosts/thread_sanitizer.c>)
  link_libraries(thread_sanitizer)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(inih REQUIRED IMPORTED_TARGET inih)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
file(GLOB unpacked ${PROJECT_BINARY_DIR}/linux/usr/src/*/include/uapi/drm)
find_path(HEDDLE_V3D_DRM v3d_drm.h HINTS ${unpacked} PATH_SUFFIXES drm libdrm REQUIRED
  DOC "The folder of Linux's v3d_drm.h")
find_path(HEDDLE_PVR_DRM pvr_drm.h HINTS ${unpacked} PATH_SUFFIXES drm libdrm REQUIRED
  DOC "The folder of Linux's pvr_drm.h")
pkg_check_modules(libdrm REQUIRED libdrm) # for drm.h alone
find_path(HEDDLE_VULKAN vulkan/vk_layer.h REQUIRED DOC "The folder of the headers of Vulkan and OpenCL")
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(OpenCL REQUIRED IMPORTED_TARGET OpenCL)

add_subdirectory(src)

# An ordinary OpenCL host program, which knows nothing of heddle.
function(host_program folder name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PkgConfig::OpenCL m)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
endfunction()

function(vortex_program output machine source)
  add_custom_command(OUTPUT ${output} DEPENDS heddle heddle-compile runtime-${machine} ${source}
    COMMAND ${CMAKE_COMMAND} -E env HEDDLE_CACHE=off
      $<TARGET_FILE:heddle> cc --machine ${machine} ${source} -o ${output} VERBATIM)
endfunction()

host_program(bench measure bench/measure.c)
target_compile_definitions(measure PRIVATE SIDE=512)
host_program(bench measure_large bench/measure.c)
target_compile_definitions(measure_large PRIVATE SIDE=2048)
host_program(bench products bench/products.c)
add_library(product_plugin MODULE bench/vortex/product_plugin.c)
target_include_directories(product_plugin PRIVATE include)
set_target_properties(product_plugin PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
add_subdirectory(examples)
add_subdirectory(packaging)

if(HEDDLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
