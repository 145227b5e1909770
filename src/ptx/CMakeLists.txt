find_library(HEDDLE_ZSTD zstd REQUIRED)
find_library(HEDDLE_LZ4 lz4 REQUIRED)
heddle_library(ptx USES heddle_abi heddle_support ${HEDDLE_ZSTD} ${HEDDLE_LZ4})
