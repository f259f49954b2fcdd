# The native tier. Included by src/CMakeLists.txt.

# What clang and lld read at run time goes into lib/heddle/native.
file(GLOB prelude CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  engine/ops/*.h engine/native/prelude*.h)
list(APPEND prelude engine/native/link.ld engine/native/timeslice_function.h engine/atomic.h engine/warp.h engine/splits.h engine/tally.h engine/gates.h
  engine/memory.h engine/underflow.h lir/lir.h lir/ops.h lir/spaces.h base/array.h base/bytes.h base/diag.h
  base/max_tree.h base/util.h)
foreach(file ${prelude})
  configure_file(${file} ${PROJECT_BINARY_DIR}/lib/heddle/native/${file} COPYONLY)
endforeach()

# A change to that or to the printer makes CMake run again, and so changes the cache's keys.
file(GLOB printer CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  engine/native/*.[ch] engine/warp.c lir/*.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${printer})
foreach(file ${prelude} ${printer})
  file(SHA256 ${CMAKE_CURRENT_SOURCE_DIR}/${file} digest)
  string(SHA256 source_digest "${source_digest}${digest}")
endforeach()
set_source_files_properties(engine/native/compile.c PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_DIGEST=\"${source_digest}\";HOST_PROCESSOR=\"${CMAKE_SYSTEM_PROCESSOR}\"")
