heddle_library(support USES fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(heddle_support PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
