# The target `tidy` runs clang-tidy on each file that changed, or whose headers did, since it last passed.
find_program(KVCALC_CLANG_TIDY clang-tidy)
cmake_path(REPLACE_FILENAME KVCALC_CLANG_TIDY clang++ OUTPUT_VARIABLE its_clang)  # it reads no other's precompiled header

set(catch_folders "$<TARGET_PROPERTY:Catch2::Catch2,INTERFACE_INCLUDE_DIRECTORIES>")
set(flags -std=c++23 -I${PROJECT_SOURCE_DIR}/core -I${PROJECT_SOURCE_DIR}/tests/core
  -isystem${PROJECT_BINARY_DIR}/core/include "-isystem$<JOIN:${catch_folders},$<SEMICOLON>-isystem>")

function(add_tidy name headers)
  set(header ${PROJECT_BINARY_DIR}/tidy/${name}.hpp)
  list(TRANSFORM headers PREPEND "#include ")
  list(JOIN headers "\n" includes)
  file(CONFIGURE OUTPUT ${header} CONTENT "${includes}\n")
  add_custom_command(OUTPUT ${header}.pch DEPENDS ${header} COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${its_clang} "${flags}" -fpch-instantiate-templates -c ${header} -o ${header}.pch)

  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  foreach(source IN LISTS sources)
    string(REPLACE / . passed ${source})
    set(passed ${PROJECT_BINARY_DIR}/tidy/${passed}.passed)
    add_custom_command(OUTPUT ${passed} COMMENT "clang-tidy ${source}" COMMAND_EXPAND_LISTS VERBATIM
      DEPENDS ${PROJECT_SOURCE_DIR}/${source} ${PROJECT_SOURCE_DIR}/.clang-tidy ${header}.pch DEPFILE ${passed}.d
      COMMAND ${KVCALC_CLANG_TIDY} --quiet ${PROJECT_SOURCE_DIR}/${source} -- "${flags}" -fno-caret-diagnostics
        -include-pch ${header}.pch -Wp,-dependency-file,${passed}.d,-MT,${passed}
      COMMAND ${CMAKE_COMMAND} -E touch ${passed})
    list(APPEND tidied ${passed})
  endforeach()
  set(tidied ${tidied} PARENT_SCOPE)
endfunction()

# The llama.cpp judge is left out: it compiles only against the headers that it downloads.
add_tidy(standard "${standard_headers}" core/*.cpp scripts/speed/*.cpp tests/fuzz/*.cpp tests/package/*.cpp)
add_tidy(tests "${test_headers}" tests/core/*.cpp)
add_custom_target(tidy DEPENDS ${tidied})
