find_library(HEDDLE_BOOST_CONTEXT NAMES libboost_context.a boost_context REQUIRED)
heddle_library(device USES heddle_abi heddle_ptx heddle_support ${HEDDLE_BOOST_CONTEXT} Threads::Threads
  PRECOMPILE <algorithm> <atomic> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional> <span> <string>
    <thread> <unordered_map> <variant> <vector> <fmt/core.h>)
