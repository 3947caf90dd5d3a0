scdcnn_part(graph PUBLIC scdcnn::common PRIVATE Eigen3::Eigen fmt::fmt)

scdcnn_part(import PUBLIC scdcnn::graph PRIVATE Boost::headers onnx_proto fmt::fmt)

scdcnn_part(data PUBLIC scdcnn::common
  PRIVATE fmt::fmt TBB::tbb ZLIB::ZLIB PkgConfig::Spng PkgConfig::TurboJpeg PkgConfig::Zimg)

scdcnn_part(compiler PUBLIC scdcnn::graph scdcnn::schedule PRIVATE fmt::fmt)
