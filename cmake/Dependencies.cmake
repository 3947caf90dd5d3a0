# Finds every library once, as imported targets.
find_package(PkgConfig REQUIRED)
find_package(Boost 1.81 REQUIRED COMPONENTS json program_options)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(Protobuf REQUIRED) # ONNX's package needs it first.
find_package(ONNX REQUIRED)

pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy)
# AVX3_DL has vector popcount. The kernels keep vectors in arrays, which SVE does not allow.
target_compile_definitions(PkgConfig::Highway INTERFACE
  HWY_WANT_AVX3_DL "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
add_library(scdcnn::highway ALIAS PkgConfig::Highway)

find_package(ZLIB REQUIRED)
pkg_check_modules(Spng REQUIRED IMPORTED_TARGET spng)
pkg_check_modules(TurboJpeg REQUIRED IMPORTED_TARGET libturbojpeg)
pkg_check_modules(Zimg REQUIRED IMPORTED_TARGET zimg)

find_package(SystemCLanguage QUIET)
if(NOT TARGET SystemC::systemc)
  pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET GLOBAL systemc)
  # Debian builds SystemC as C++17, and its link-time check wants callers to say the same.
  target_compile_definitions(PkgConfig::SystemC INTERFACE SC_CPLUSPLUS=201703L)
  add_library(SystemC::systemc ALIAS PkgConfig::SystemC)
endif()
