# Each file of core/data becomes a string literal in ${generated}: #include "data/NAME.inc".
# So does each folder, as its files one after another.
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} data/*)
foreach(name IN LISTS entries)
  set(files ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  if(IS_DIRECTORY ${files})
    file(GLOB files CONFIGURE_DEPENDS ${files}/*)
    list(FILTER files EXCLUDE REGEX "\\.md$")
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})

  set(content "")
  foreach(file IN LISTS files)
    file(READ ${file} text)
    if(file MATCHES "\\.rules$")  # comments are not shipped
      string(REGEX REPLACE "(^|\n) *# [^\n]*" "" text "\n${text}")
    endif()
    string(APPEND content "${text}")
  endforeach()
  file(CONFIGURE OUTPUT ${generated}/${name}.inc CONTENT "R\"data(@content@)data\"" @ONLY NEWLINE_STYLE UNIX)
endforeach()
