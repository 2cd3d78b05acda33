# Each file of modules/ is a list of entry points, and the linker keeps what they reach.
set(release $<CONFIG:MinSizeRel>)
set(shared_flags -fno-exceptions -fno-rtti $<IF:${release},-Oz,-O1> $<${release}:-flto>)
target_compile_options(kvcalc_core PUBLIC ${shared_flags})

file(GLOB sources CONFIGURE_DEPENDS modules/*.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM module)
  add_executable(${module} ${source})
  target_link_libraries(${module} PRIVATE kvcalc::core embind)
  target_compile_options(${module} PRIVATE -Wno-missing-field-initializers)
  target_compile_definitions(${module} PRIVATE EMSCRIPTEN_HAS_UNBOUND_TYPE_NAMES=0)
  set_target_properties(${module} PROPERTIES SUFFIX .cjs RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/modules)
  # The host compiles the wasm and hands it over, so the same glue runs in a page, a worker and Node.
  # -lexports.js keeps the names of imports and exports, so the full module's glue runs the others too.
  target_link_options(${module} PRIVATE ${shared_flags} -Wno-version-check -sMODULARIZE -sENVIRONMENT=web -lexports.js
    -sINCOMING_MODULE_JS_API=instantiateWasm -sALLOW_MEMORY_GROWTH -sINITIAL_HEAP=2MB -sSTACK_SIZE=256KB -sFILESYSTEM=0
    -sMALLOC=emmalloc -sDYNAMIC_EXECUTION=0 -sASSERTIONS=0 -sTEXTDECODER=2 $<$<NOT:${release}>:--profiling-funcs>)
  # The small modules only shorten the site's downloads, so a development build does without them.
  if(NOT module STREQUAL full AND NOT CMAKE_BUILD_TYPE STREQUAL MinSizeRel)
    set_target_properties(${module} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endforeach()

# A trace at the stated limits takes more than the 2 GB that a module gets by default.
target_link_options(full PRIVATE -sMAXIMUM_MEMORY=4GB $<${release}:--closure=1>)
