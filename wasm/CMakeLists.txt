file(GLOB bindings CONFIGURE_DEPENDS *binding.cpp)
add_executable(full ${bindings})

set(shared_flags -fno-exceptions -fno-rtti $<IF:$<CONFIG:MinSizeRel>,-Oz,-O1> $<$<CONFIG:MinSizeRel>:-flto>)
target_compile_options(kvcalc_core PUBLIC ${shared_flags})

foreach(module full)
  target_link_libraries(${module} PRIVATE kvcalc::core embind)
  target_compile_definitions(${module} PRIVATE EMSCRIPTEN_HAS_UNBOUND_TYPE_NAMES=0)
  set_target_properties(${module} PROPERTIES SUFFIX .cjs RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/modules)
  # The host compiles the wasm and hands it over, so the same glue runs in a page, a worker and Node.
  target_link_options(${module} PRIVATE ${shared_flags} -Wno-version-check -sMODULARIZE -sENVIRONMENT=web
    -sINCOMING_MODULE_JS_API=instantiateWasm -sALLOW_MEMORY_GROWTH -sINITIAL_HEAP=2MB -sSTACK_SIZE=256KB -sFILESYSTEM=0
    -sMALLOC=emmalloc -sDYNAMIC_EXECUTION=0 -sASSERTIONS=0 -sTEXTDECODER=2
    "$<IF:$<CONFIG:MinSizeRel>,--closure=1,--profiling-funcs>")
endforeach()

# A trace at the stated limits takes more than the 2 GB that a module gets by default.
target_link_options(full PRIVATE -sMAXIMUM_MEMORY=4GB)
