set(PYBIND11_FINDPYTHON ON)
find_package(pybind11 CONFIG REQUIRED)

set_target_properties(kvcalc_core PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
pybind11_add_module(_core NO_EXTRAS binding.cpp)
target_link_libraries(_core PRIVATE kvcalc::core)
install(TARGETS _core DESTINATION kvcalc)
