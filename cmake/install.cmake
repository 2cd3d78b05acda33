# cmake --install, for find_package(kvcalc).
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/kvcalc)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/kvcalc)

install(TARGETS kvcalc_core EXPORT kvcalc INCLUDES DESTINATION ${headers})
install(DIRECTORY core/ DESTINATION ${headers} FILES_MATCHING PATTERN *.hpp PATTERN data EXCLUDE)
# The headers name nlohmann/json's type, and use no more of it.
set(json ${PROJECT_BINARY_DIR}/core/include/nlohmann)
install(FILES ${json}/json_fwd.hpp DESTINATION ${headers}/nlohmann)
install(FILES ${json}/detail/abi_macros.hpp DESTINATION ${headers}/nlohmann/detail OPTIONAL)

install(EXPORT kvcalc NAMESPACE kvcalc:: FILE kvcalc-config.cmake DESTINATION ${package})
write_basic_package_version_file(kvcalc-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/kvcalc-config-version.cmake DESTINATION ${package})
