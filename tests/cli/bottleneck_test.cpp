// The report's bottleneck is tried out: the keys that it names must shorten the latency.
#include "harness.hpp"

namespace scdcnn::test {
namespace {

/// The setting that follows the report's advice on `key`.
std::string advised(const Finished& run, const std::string& key) {
  if (key == "dropout.generator") return key + "=parallel";
  std::string pointer = "/config/" + key;
  std::ranges::replace(pointer, '.', '/');
  const std::string text(run.report.at_pointer("/bottleneck/text").as_string());
  const bool halve = text.find("halve " + key) != std::string::npos;
  EXPECT_TRUE(halve || text.find("double " + key) != std::string::npos) << text;
  return (std::ostringstream() << key << '=' << run[pointer] * (halve ? 0.5 : 2)).str();
}

struct Limited {
  const char* options;
  const char* cause;
  const char* key;
};

TEST(Bottleneck, TheNamedKeysShortenTheLatency) {
  for (const auto& [limit, cause, key] : std::initializer_list<Limited>{
           {"array.lanes=32", "array", "stream_length"},
           {"stream_length=8 array.units=8 scratchpad.port_bytes=1024", "array", "array.units"},
           {"stream_length=8 stages.width=1 scratchpad.port_bytes=4096 memory.bandwidth_gbps=1000 "
            "bus.width_bytes=1024 dma.burst_bytes=4096",
            "stages", "stages.width"},
           {"--config binary8 scratchpad.port_bytes=4", "scratchpad_port", "scratchpad.port_bytes"},
           {"--mc-dropout 3 --dropout 0.5 dropout.generator=serial dropout.width=1000000",
            "dropout_masks", "dropout.generator"},
           {"stream_length=64 memory.bandwidth_gbps=1", "memory", "memory.bandwidth_gbps"},
           {"stream_length=64 bus.width_bytes=4", "memory", "bus.width_bytes"},
           {"stream_length=64 dma.outstanding=1", "memory", "dma.outstanding"},
           {"stream_length=64 memory.queue=1", "memory", "memory.queue"},
           {"stream_length=64 dma.burst_bytes=4 dma.outstanding=256 memory.queue=256", "memory",
            "dma.burst_bytes"},
           {"memory.latency_ns=100000 dma.burst_bytes=4096 dma.outstanding=256 memory.queue=256",
            "memory", "memory.latency_ns"}}) {
    const std::string options = std::string("--timing-only batch=1 ") + limit + ' ';
    SCOPED_TRACE(options);
    const Finished run = run_file({}, options);
    const json::value& bottleneck = run.report.at("bottleneck");
    EXPECT_EQ(bottleneck.at("cause"), cause);
    const auto keys = json::value_to<Names>(bottleneck.at("keys"));
    EXPECT_THAT(keys, testing::Contains(key));
    EXPECT_THAT(run.summary, HasSubstr(bottleneck.at("text").as_string().c_str()));
    for (const std::string& named : keys) {
      EXPECT_LT(run_file({}, options + advised(run, named)).sum("cycles"), 0.9 * run.sum("cycles"))
          << named;
    }
    for (const json::value& layer : run.layers()) {
      std::int64_t sum = 0;
      for (const auto& part : layer.at("cycles_by_cause").as_object()) {
        EXPECT_GE(part.value().as_int64(), 0);
        sum += part.value().as_int64();
      }
      EXPECT_EQ(layer.at("cycles"), sum);
    }
  }
}

}  // namespace
}  // namespace scdcnn::test
