heddle_library(support USES fmt::fmt heddle_os)
target_compile_definitions(heddle_support PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
