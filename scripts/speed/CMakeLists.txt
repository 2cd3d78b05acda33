# The fitter runs in Node on the core as it is shipped, which spares a second optimised build. fit.sh builds it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fit_speed EXCLUDE_FROM_ALL ${sources})
target_link_libraries(fit_speed PRIVATE kvcalc::core)
target_compile_options(fit_speed PRIVATE -Wno-missing-field-initializers)
target_link_options(fit_speed PRIVATE -Wno-version-check -sNODERAWFS -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB -sASSERTIONS=0)
set_target_properties(fit_speed PROPERTIES SUFFIX .cjs)
