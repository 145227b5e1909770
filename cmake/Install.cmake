# The product as a whole: its manual page, the target that builds it without the tests, and its installation.
find_program(HEDDLE_PYTHON python3 REQUIRED)
add_custom_command(OUTPUT share/man/man1/heddle.1
  COMMAND ${HEDDLE_PYTHON} ${PROJECT_SOURCE_DIR}/scripts/manual.py $<TARGET_FILE:heddle> share
  DEPENDS heddle scripts/manual.py COMMENT "Writing the manual page and the shell completions" VERBATIM)
add_custom_target(manual ALL DEPENDS share/man/man1/heddle.1)

file(MAKE_DIRECTORY ${HEDDLE_TOOLKIT}/python)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/heddle ${HEDDLE_TOOLKIT}/python/heddle SYMBOLIC)

add_custom_target(product DEPENDS cccl manual)
get_property(product_folders DIRECTORY PROPERTY SUBDIRECTORIES)
foreach(folder IN LISTS product_folders)
  get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(excluded ${target} EXCLUDE_FROM_ALL)
    if(NOT excluded)
      add_dependencies(product ${target})
    endif()
  endforeach()
endforeach()

# Programs and libraries find each other by relative paths, so a copy of the build tree is an installation.
# Only the links to include/ and python/heddle lead out of that tree.
set(litter REGEX "/(__pycache__|\\.ipynb_checkpoints)$" EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/share DESTINATION . USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${HEDDLE_TOOLKIT}/ DESTINATION lib/heddle USE_SOURCE_PERMISSIONS
  REGEX "/lib/heddle/(include|python/heddle)$" EXCLUDE ${litter})
install(DIRECTORY include DESTINATION lib/heddle)
# CUDA 13 keeps Thrust and CUB at include/cccl, where some projects look for them.
install(CODE [[file(CREATE_LINK ../cccl "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/heddle/include/cccl" SYMBOLIC)]])
install(DIRECTORY python/heddle DESTINATION lib/heddle/python OPTIONAL ${litter})
install(FILES LICENSE README.md DESTINATION share/doc/heddle)
install(FILES src/api/libs/rand/joe_kuo/LICENSE DESTINATION share/doc/heddle RENAME LICENSE.sobol)
install(DIRECTORY docs examples notebooks DESTINATION share/doc/heddle OPTIONAL ${litter})
install(CODE "execute_process(COMMAND [[${PROJECT_SOURCE_DIR}/scripts/write-manifest.sh]]
  \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\" [[run `make install` again]] COMMAND_ERROR_IS_FATAL ANY)")
