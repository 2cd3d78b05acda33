cmake_minimum_required(VERSION 3.25)
project(kvcalc VERSION 0.2.0 LANGUAGES CXX)

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
option(KVCALC_TESTS "Build the tests and fuzzers, under sanitizers (needs clang)" OFF)
if(CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)  # they defeat compiler caches
endif()

include(cmake/standard_headers.cmake)
add_subdirectory(core)
if(EMSCRIPTEN AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(wasm)
  add_subdirectory(scripts/speed)
elseif(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(python)
else()
  include(cmake/install.cmake)
endif()

if(KVCALC_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
