# Copies nlohmann/json's headers into ${generated}. Their own folder may hold the host's other headers, which must not
# reach a wasm build.
if(SKBUILD)
  # pip has installed them, as a requirement of the build.
  find_path(json_folder nlohmann/json.hpp PATHS ${CMAKE_PREFIX_PATH} PATH_SUFFIXES nlohmann_json/include
    NO_DEFAULT_PATH NO_CACHE)
endif()
if(NOT json_folder)
  find_package(nlohmann_json 3.12 QUIET NO_CMAKE_FIND_ROOT_PATH)
  if(NOT nlohmann_json_FOUND)
    include(FetchContent)
    FetchContent_Declare(nlohmann_json URL https://github.com/nlohmann/json/releases/download/v3.12.0/json.tar.xz)
    FetchContent_MakeAvailable(nlohmann_json)
  endif()
  get_target_property(json_folders nlohmann_json::nlohmann_json INTERFACE_INCLUDE_DIRECTORIES)
  list(GET json_folders 0 json_folder)
  string(REGEX REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1" json_folder ${json_folder})
endif()

# Not by their dates, which are new each time that pip installs them.
file(GLOB_RECURSE json_headers RELATIVE ${json_folder} ${json_folder}/nlohmann/*.hpp)
foreach(header IN LISTS json_headers)
  cmake_path(GET header PARENT_PATH parent)
  file(MAKE_DIRECTORY ${generated}/${parent})
  file(COPY_FILE ${json_folder}/${header} ${generated}/${header} ONLY_IF_DIFFERENT)
endforeach()
