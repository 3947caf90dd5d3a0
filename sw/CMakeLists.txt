scdcnn_part(graph PUBLIC scdcnn::circuits PRIVATE scdcnn::highway fmt::fmt)
# Only some SIMD targets can fuse a multiply with an add, and all must give the same bits.
target_compile_options(scdcnn_graph PRIVATE -ffp-contract=off)
set_source_files_properties(graph/products.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

scdcnn_part(import PUBLIC scdcnn::graph PRIVATE Boost::headers onnx_proto fmt::fmt)

scdcnn_part(data PUBLIC scdcnn::common
  PRIVATE Boost::headers fmt::fmt ZLIB::ZLIB PkgConfig::Spng PkgConfig::TurboJpeg
  PkgConfig::Zimg)

scdcnn_part(compiler PUBLIC scdcnn::graph scdcnn::compute PRIVATE fmt::fmt)

scdcnn_part(files PUBLIC scdcnn::common PRIVATE fmt::fmt)
# The program looks for presets and the built-in network beside its own folder.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/configs ${PROJECT_BINARY_DIR}/share/scdcnn SYMBOLIC)

scdcnn_part(config PUBLIC scdcnn::compiler scdcnn::cost PRIVATE scdcnn::files Boost::json fmt::fmt)

scdcnn_part(workers PUBLIC scdcnn::common PRIVATE fmt::fmt)

scdcnn_part(run PUBLIC scdcnn::config scdcnn::data scdcnn::platform scdcnn::workers
  PRIVATE scdcnn::import scdcnn::traces cereal::cereal fmt::fmt)

scdcnn_part(report PUBLIC scdcnn::run PRIVATE Boost::json fmt::fmt)
target_compile_definitions(scdcnn_report PUBLIC SCDCNN_VERSION="${PROJECT_VERSION}")

# Its time goes to the workers, so it is built for a short compilation.
scdcnn_part(explore PUBLIC scdcnn::report scdcnn::files
  PRIVATE scdcnn::import Boost::json cereal::cereal fmt::fmt PkgConfig::XxHash ZLIB::ZLIB)
set_target_properties(scdcnn_explore PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(scdcnn_explore PRIVATE -O1)

scdcnn_part(pages PRIVATE fmt::fmt)
include(${PROJECT_SOURCE_DIR}/cmake/Pages.cmake)

scdcnn_part(cluster PUBLIC scdcnn::explore PRIVATE Boost::headers cereal::cereal fmt::fmt)
set_target_properties(scdcnn_cluster PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(scdcnn_cluster PRIVATE -O1)

scdcnn_part(tune PUBLIC scdcnn::report PRIVATE Boost::json cereal::cereal fmt::fmt)
set_target_properties(scdcnn_tune PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(scdcnn_tune PRIVATE -O1)

scdcnn_part(plot PRIVATE fmt::fmt)

scdcnn_part(block PUBLIC scdcnn::report PRIVATE scdcnn::plot Boost::headers fmt::fmt)

# Most of its time goes to Yosys, so it is built for a short compilation.
scdcnn_part(characterize PUBLIC scdcnn::report PRIVATE scdcnn::files fmt::fmt ZLIB::ZLIB)
set_target_properties(scdcnn_characterize PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(scdcnn_characterize PRIVATE -O1)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models/rtl ${PROJECT_BINARY_DIR}/share/scdcnn-rtl SYMBOLIC)

scdcnn_part(cli PUBLIC scdcnn::report scdcnn::files PRIVATE Boost::program_options fmt::fmt)
target_link_libraries(scdcnn_cli PRIVATE scdcnn::block scdcnn::characterize)
target_link_libraries(scdcnn_cli PRIVATE scdcnn::explore scdcnn::pages)
target_link_libraries(scdcnn_cli PRIVATE scdcnn::cluster)
target_link_libraries(scdcnn_cli PRIVATE scdcnn::tune scdcnn::highway)

add_executable(scdcnn main.cpp)
target_link_libraries(scdcnn PRIVATE scdcnn::cli)
scdcnn_strict_warnings(scdcnn)

# The trainer. Its time goes to LibTorch's kernels and to the circuits, so its own code is built
# for a short compilation: lightly optimised, with LibTorch's headers read once.
if(Torch_FOUND)
  scdcnn_part(onnx_writer PUBLIC scdcnn::graph PRIVATE onnx_proto)
  scdcnn_part(learn PUBLIC scdcnn::graph PRIVATE torch)
  scdcnn_part(train PUBLIC scdcnn::cli scdcnn::learn
    PRIVATE scdcnn::driver scdcnn::import scdcnn::onnx_writer scdcnn::plot fmt::fmt ZLIB::ZLIB)
  foreach(part onnx_writer learn train)
    set_target_properties(scdcnn_${part} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_compile_options(scdcnn_${part} PRIVATE -O1 -g0)
  endforeach()
  add_executable(scdcnn-train train/main.cpp)
  target_link_libraries(scdcnn-train PRIVATE scdcnn::train)
  scdcnn_strict_warnings(scdcnn-train)
  add_dependencies(scdcnn-train scdcnn)
endif()
