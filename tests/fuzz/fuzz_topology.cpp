// libFuzzer entry point for the topology reader.
#include "load_bytes.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  scdcnn::fuzz::load_bytes(data, size, ".csv");
  return 0;
}
