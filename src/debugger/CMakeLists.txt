heddle_library(debugger USES heddle_thread heddle_ptx)
set_target_properties(heddle_debugger PROPERTIES UNITY_BUILD ON)

# The commands that `heddle debug` loads into gdb.
file(GLOB scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS gdb/heddle_debug/*.py)
foreach(script IN LISTS scripts)
  configure_file(${script} ${HEDDLE_TOOLKIT}/${script} COPYONLY)
endforeach()
