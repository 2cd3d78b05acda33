# Parsing the standard library is most of the work of compiling or checking a file, so these are precompiled.
set(standard_headers algorithm array charconv cmath cstdint expected functional map memory numeric optional ranges set
  span string string_view unordered_map utility variant vector)
set(test_headers ${standard_headers} catch2/catch_test_macros.hpp catch2/catch_approx.hpp
  catch2/matchers/catch_matchers_floating_point.hpp catch2/matchers/catch_matchers_string.hpp)
list(TRANSFORM standard_headers REPLACE ".+" "<\\0>")
list(TRANSFORM test_headers REPLACE ".+" "<\\0>")
