pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# Each file of a folder is one cmocka program, apart from the support that they share.
function(cmocka_tests folder)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/test_*.c)
  foreach(file ${files})
    cmake_path(GET file STEM name)
    string(REPLACE test ${folder} name ${name})
    host_program(tests ${name} ${file} ${folder}/support.c)
    target_link_libraries(${name} PkgConfig::cmocka ${ARGN})
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES TIMEOUT 120 ENVIRONMENT
      "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/etc/OpenCL/vendors;HEDDLE_MACHINE=warp32;HEDDLE_CACHE=off")
  endforeach()
endfunction()

cmocka_tests(unit device)
target_compile_definitions(unit_native PRIVATE CLANG_PATH="${HEDDLE_LLVM}/bin/clang")
add_library(prelude_user OBJECT unit/prelude_user.c)
target_link_libraries(prelude_user base)
target_compile_options(prelude_user PRIVATE -Wno-psabi)
cmocka_tests(api base)
add_custom_command(OUTPUT constants.spv DEPENDS spirv/constants.spvasm VERBATIM
  COMMAND spirv-as --target-env spv1.0 ${CMAKE_CURRENT_SOURCE_DIR}/spirv/constants.spvasm -o constants.spv)
target_sources(api_opencl_3 PRIVATE constants.spv)
target_compile_definitions(api_opencl_3 PRIVATE CONSTANTS_MODULE="${CMAKE_CURRENT_BINARY_DIR}/constants.spv")
cmocka_tests(library libheddle)
vortex_program(vortex-1.x.bin vortex-1.x ${CMAKE_CURRENT_SOURCE_DIR}/library/triple.c)
vortex_program(vortex-2.3.elf vortex-2.3 ${CMAKE_CURRENT_SOURCE_DIR}/library/triple.c)
target_sources(library_machine_code PRIVATE vortex-1.x.bin vortex-2.3.elf)
target_compile_definitions(library_machine_code PRIVATE IMAGE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_subdirectory(fuzz)

host_program(tests run_kernel hosts/run_kernel.c)
# The tests build the first two themselves, and the third is for one sanitizer; here they only get
# the warnings and the linter.
add_library(plain_c OBJECT hosts/plain_c.c hosts/host_bugs.c hosts/thread_sanitizer.c)

file(GLOB mesa_hosts CONFIGURE_DEPENDS mesa/*.c)
target_sources(plain_c PRIVATE ${mesa_hosts} hosts/upload_then_overrun.c)

# What `make test-threads` needs. ThreadSanitizer cannot follow a fork of several threads.
add_custom_target(threaded DEPENDS heddle heddle-compile heddle-opencl heddle-node heddle-preload
  runtime-vortex-2.3 device_code qpu_sgemm blur vortex_threads v3d_threads
  api_buffers api_callbacks api_events api_host_memory api_images api_launches api_opencl_3
  api_programs api_shared_memory api_threads api_tiers library_kernels library_machine_code)

# What `make test-aarch64` needs.
get_directory_property(unit_tests TESTS)
list(FILTER unit_tests INCLUDE REGEX ^unit_)
add_custom_target(emulated DEPENDS ${unit_tests} heddle heddle-compile heddle-opencl heddle-node
  heddle-preload heddle-clock device_code collatz gram qpu_sgemm)

# These find their library as upstream's host programs do, by LD_LIBRARY_PATH alone.
foreach(api 10 20 23)
  host_program(tests vortex_host_${api} hosts/vortex_host.c)
  target_compile_definitions(vortex_host_${api} PRIVATE API=${api})
  set_target_properties(vortex_host_${api} PROPERTIES SKIP_BUILD_RPATH ON)
endforeach()
target_link_libraries(vortex_host_10 libvortex-1.x)
target_link_libraries(vortex_host_20 libvortex-2.0)
target_link_libraries(vortex_host_23 libvortex-2.3)
host_program(tests vortex_rules hosts/vortex_rules.c)
set_target_properties(vortex_rules PROPERTIES SKIP_BUILD_RPATH ON)
target_link_libraries(vortex_rules libvortex-2.3)
host_program(tests vortex_grid hosts/vortex_grid.c)
target_include_directories(vortex_grid PRIVATE ${PROJECT_SOURCE_DIR}/include/vortex/3.0)
target_link_libraries(vortex_grid libvortex-3.0)
host_program(tests vortex_threads hosts/vortex_threads.c)
target_link_libraries(vortex_threads libvortex-2.3)
host_program(tests vortex_polled hosts/vortex_polled.c)
target_link_libraries(vortex_polled libvortex-2.3)
host_program(tests pi_host hosts/pi_host.c)
host_program(tests v3d_threads hosts/v3d_threads.c)

if(HEDDLE_SANITIZE MATCHES address)
  set(preload --preload=${SANITIZER_FOLDER}/libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so)
endif()
add_test(NAME e2e WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e
  COMMAND /usr/bin/python3 -B -m pytest -q -p no:cacheprovider -n auto
    --build=${PROJECT_BINARY_DIR} ${preload})
