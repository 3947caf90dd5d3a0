foreach(case FindPackage PkgConfig WithoutTheCheckout FetchContent Deb)
  add_test(NAME Package.${case}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${case} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(Package.${case} PROPERTIES LABELS package SKIP_RETURN_CODE 77
    ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
endforeach()
# The longest test starts first.
set_tests_properties(Package.FetchContent PROPERTIES COST 100)

# The tests above build the example. It is listed here for clang-tidy.
add_subdirectory(${PROJECT_SOURCE_DIR}/platform/example example EXCLUDE_FROM_ALL)
