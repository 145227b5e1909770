# The product as a whole: the CCCL headers, the target that builds it without the tests, and its installation.
add_custom_target(cccl ALL
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/install-cccl.sh ${HEDDLE_TOOLKIT}/cccl
  COMMENT "Checking the CCCL headers" VERBATIM)

add_custom_target(product DEPENDS cccl)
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
# Only the link to include/ leads out of that tree.
install(DIRECTORY ${PROJECT_BINARY_DIR}/bin/ DESTINATION bin USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${HEDDLE_TOOLKIT}/ DESTINATION lib/heddle USE_SOURCE_PERMISSIONS
  REGEX "/lib/heddle/include$" EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION lib/heddle/include)
install(FILES LICENSE README.md DESTINATION share/doc/heddle)
install(DIRECTORY docs examples DESTINATION share/doc/heddle)
