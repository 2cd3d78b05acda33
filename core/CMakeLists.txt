set(generated ${CMAKE_CURRENT_BINARY_DIR}/include)
include(../cmake/json.cmake)
include(../cmake/data.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(kvcalc_core STATIC ${sources})
add_library(kvcalc::core ALIAS kvcalc_core)
set_target_properties(kvcalc_core PROPERTIES EXPORT_NAME core)
target_compile_features(kvcalc_core PUBLIC cxx_std_23)
target_include_directories(kvcalc_core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_include_directories(kvcalc_core SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_compile_definitions(kvcalc_core PRIVATE JSON_NO_IO)
target_compile_options(kvcalc_core PRIVATE -fno-exceptions -Wall -Wextra -Wno-missing-field-initializers)
target_precompile_headers(kvcalc_core PRIVATE ${standard_headers})

# Replaying traces is the one job where speed outweighs bytes shipped.
if(CMAKE_BUILD_TYPE STREQUAL MinSizeRel)
  file(GLOB hot_sources CONFIGURE_DEPENDS traffic/*.cpp)
  list(FILTER hot_sources EXCLUDE REGEX "/(demand|deployed|mix|reuse|source|summary_text).cpp$")  # run once an answer
  set_source_files_properties(${hot_sources} PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
endif()
