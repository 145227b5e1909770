# The commands that `heddle debug` loads into gdb.
file(GLOB scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS heddle_debug/*.py)
foreach(script IN LISTS scripts)
  configure_file(${script} ${HEDDLE_TOOLKIT}/gdb/${script} COPYONLY)
endforeach()
