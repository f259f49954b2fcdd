# heddle-compile and what it embeds. Included by the file above.
set(features cl_khr_fp16 cl_khr_fp64 __opencl_c_fp64 __opencl_c_images __opencl_c_read_write_images
  cl_khr_3d_image_writes __opencl_c_3d_image_writes cl_khr_subgroups __opencl_c_subgroups)
list(JOIN features ,+ features)

# One builtin library, for pointers of some bits.
function(builtin_library name bits target)
  set(file ${name}${bits}.bc)
  add_custom_command(OUTPUT ${file} DEPFILE ${file}.d
    COMMAND ${HEDDLE_LLVM}/bin/clang --target=${target} -cl-std=CL3.0 -cl-no-stdinc -O2 -Wall -Werror
      -Wno-atomic-alignment -Xclang -cl-ext=+${features},-__opencl_c_generic_address_space
      -Xclang -disable-llvm-passes -fno-strict-aliasing
      -I ${CMAKE_CURRENT_SOURCE_DIR} -MD -MF ${file}.d
      -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/compiler/builtins/${name}.cl -o ${file}
    VERBATIM)
  set_property(SOURCE compiler/passes/link_builtins.c APPEND PROPERTY
    OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${file})
endfunction()

foreach(name builtins optional recent)
  builtin_library(${name} 32 nvptx)
  builtin_library(${name} 64 nvptx64)
endforeach()
file(COPY ${HEDDLE_LIBCLC} ${HEDDLE_LIBCLC64} DESTINATION ${PROJECT_BINARY_DIR}/lib/heddle)

sources_in(files compiler compiler/ir compiler/analysis compiler/remarks compiler/passes
  compiler/backend compiler/lower compiler/instrument compiler/spirv)
add_executable(heddle-compile ${files})
set_target_properties(heddle-compile PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
target_compile_options(heddle-compile PRIVATE --embed-dir=${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(heddle-compile SYSTEM PRIVATE ${HEDDLE_LLVM}/include)
target_link_libraries(heddle-compile report target_vortex ${HEDDLE_LIBLLVM} stdc++)

# What the toolchain links Vortex programs with. The folder of libgcc is named for GCC's version.
set(HEDDLE_PICOLIBC /usr/lib/picolibc/riscv64-unknown-elf CACHE PATH "picolibc for RISC-V")
set(HEDDLE_LIBGCC /usr/lib/gcc/riscv64-unknown-elf/* CACHE STRING "GCC's libraries for RISC-V, as a glob")
set(HEDDLE_BINUTILS /usr/bin/riscv64-unknown-elf- CACHE STRING "What comes before ld and ar for RISC-V")
file(GLOB cxx_versions /usr/include/c++/*)
list(POP_BACK cxx_versions cxx_headers)
cmake_path(GET cxx_headers FILENAME cxx_version)
target_compile_definitions(compiler_toolchain PRIVATE CXX_HEADERS="${cxx_headers}"
  CXX_HOST_HEADERS="/usr/include/${CMAKE_LIBRARY_ARCHITECTURE}/c++/${cxx_version}"
  BINUTILS_PREFIX="${HEDDLE_BINUTILS}" PICOLIBC_PATH="${HEDDLE_PICOLIBC}" LIBGCC_PATTERN="${HEDDLE_LIBGCC}")
include(${PROJECT_SOURCE_DIR}/runtime/runtime.cmake)
