cmake_minimum_required(VERSION 3.25)
project(scdcnn VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "SystemC/TLM-2.0 model of a stochastic-computing CNN accelerator")

option(SCDCNN_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(SCDCNN_WERROR "Treat compiler warnings as errors" OFF)
option(SCDCNN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
set(SCDCNN_SHARED_DIR "" CACHE PATH
  "Folder with data/ and networks/ for the tests on real networks, which are skipped without it")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 11)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Dependencies.cmake)
include(cmake/Parts.cmake)

add_subdirectory(models)
add_subdirectory(traces)
add_subdirectory(sw/driver)
add_subdirectory(platform)
add_subdirectory(sw)

if(SCDCNN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
