# Each fuzz_*.c is one program: under libFuzzer, or else one that replays the files that it is given.
add_library(fuzz_support OBJECT fuzz.c)
target_link_libraries(fuzz_support PUBLIC device)
add_custom_target(fuzzers)

file(GLOB harnesses CONFIGURE_DEPENDS fuzz_*.c)
foreach(file ${harnesses})
  cmake_path(GET file STEM name)
  add_executable(${name} ${file})
  target_link_libraries(${name} fuzz_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(fuzzers ${name})
  if(HEDDLE_FUZZ)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer -static-libsan)
  else()
    target_sources(${name} PRIVATE replay.c)
  endif()
endforeach()

file(GLOB sim_api CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/api/sim/*.c)
list(FILTER sim_api EXCLUDE REGEX "/sim\\.c$")
target_sources(fuzz_sim PRIVATE ${sim_api})

file(GLOB replay_api CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/api/replay/*.c)
target_sources(fuzz_capture PRIVATE ${replay_api} ${PROJECT_SOURCE_DIR}/src/api/sim/element.c)

foreach(name spirv/prepare spirv/blocks spirv/lines spirv/downgrade spirv/rewriter spirv/id_names ir/support)
  target_sources(fuzz_spirv PRIVATE ${PROJECT_SOURCE_DIR}/src/compiler/${name}.c)
endforeach()
target_include_directories(fuzz_spirv SYSTEM PRIVATE ${HEDDLE_LLVM}/include)

file(GLOB mailbox_api CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/api/mailbox/*.c)
target_sources(fuzz_vc4_code PRIVATE ${mailbox_api})
