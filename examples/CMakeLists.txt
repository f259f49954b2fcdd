# The examples stand beside their sources, in the build and once installed.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  *.[chs] *.cl *.comp *.cpp *.mk *.sim *.qasm)
foreach(source ${sources})
  configure_file(${source} ${source} COPYONLY)
endforeach()

foreach(name blur collatz gram)
  host_program(examples ${name} ${name}.c)
endforeach()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(qpu_sgemm qpu_sgemm.c)
add_executable(saxpy4 saxpy4.c)
add_executable(library library.c)
target_link_libraries(library libheddle)

add_library(dot8_plugin MODULE dot8_plugin.c)
target_include_directories(dot8_plugin PRIVATE ${PROJECT_SOURCE_DIR}/include)

add_custom_command(OUTPUT qpu_sgemm.bin DEPENDS heddle qpu_sgemm.s
  COMMAND heddle as qpu_sgemm.s -o qpu_sgemm.bin)
add_custom_command(OUTPUT saxpy4.bin DEPENDS heddle saxpy4.qasm COMMAND heddle as saxpy4.qasm -o saxpy4.bin)
vortex_program(primes.elf vortex-2.3 primes.c)
add_custom_target(device_code ALL DEPENDS qpu_sgemm.bin saxpy4.bin primes.elf)

install(TARGETS blur collatz gram qpu_sgemm saxpy4 DESTINATION ${HEDDLE_HOME}/examples)
install(FILES ${sources} ${CMAKE_CURRENT_BINARY_DIR}/qpu_sgemm.bin ${CMAKE_CURRENT_BINARY_DIR}/saxpy4.bin
  ${CMAKE_CURRENT_BINARY_DIR}/primes.elf DESTINATION ${HEDDLE_HOME}/examples)
