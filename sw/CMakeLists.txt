scdcnn_part(graph PUBLIC scdcnn::common PRIVATE scdcnn::highway fmt::fmt)
# Only some SIMD targets can fuse a multiply with an add, and all must give the same bits.
target_compile_options(scdcnn_graph PRIVATE -ffp-contract=off)
set_source_files_properties(graph/products.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

scdcnn_part(import PUBLIC scdcnn::graph PRIVATE Boost::headers onnx_proto fmt::fmt)

scdcnn_part(data PUBLIC scdcnn::common
  PRIVATE Boost::headers fmt::fmt TBB::tbb ZLIB::ZLIB PkgConfig::Spng PkgConfig::TurboJpeg
  PkgConfig::Zimg)

scdcnn_part(compiler PUBLIC scdcnn::graph scdcnn::schedule PRIVATE fmt::fmt)
