find_package(Catch2 3 QUIET)
if(NOT Catch2_FOUND)
  include(FetchContent)
  FetchContent_Declare(Catch2 URL https://github.com/catchorg/Catch2/archive/refs/tags/v3.8.1.tar.gz)
  FetchContent_MakeAvailable(Catch2)
endif()

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(kvcalc_core PUBLIC ${sanitizers} -gline-tables-only PRIVATE -fsanitize=fuzzer-no-link -Werror)
target_compile_definitions(kvcalc_core PUBLIC _GLIBCXX_ASSERTIONS)
target_link_options(kvcalc_core PUBLIC ${sanitizers})

# One program for each folder of tests/core, so that a stage can be tested alone.
file(GLOB stages CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/core core/*)
list(FILTER stages EXCLUDE REGEX "\\.")
foreach(stage IN LISTS stages)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/${stage}/*.cpp)
  add_executable(test_${stage} ${sources})
  target_link_libraries(test_${stage} PRIVATE kvcalc::core Catch2::Catch2WithMain)
  target_include_directories(test_${stage} PRIVATE core)
  target_precompile_headers(test_${stage} PRIVATE ${test_headers})
  add_test(NAME ${stage} COMMAND test_${stage} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()

# Under CTest each fuzzer makes a short seeded run; scripts/fuzz.sh makes the long ones.
# Traced comparisons include addresses, which would make each run differ.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE kvcalc::core)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  file(GLOB seeds CONFIGURE_DEPENDS fuzz/seeds/${name}/*)
  list(JOIN seeds "," seeds)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} -seed=1 -use_cmp=0 -runs=600 -verbosity=0 -seed_inputs=${seeds})
endforeach()

include(../cmake/tidy.cmake)
