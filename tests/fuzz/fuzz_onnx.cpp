// libFuzzer entry point for the ONNX reader.
#include "load_bytes.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  scdcnn::fuzz::load_bytes(data, size, ".onnx");
  return 0;
}
