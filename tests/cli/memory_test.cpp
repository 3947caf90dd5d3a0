// The memory system as the program shows it: the two styles, DMI, the report and the bus trace.
#include <span>

#include "harness.hpp"

namespace scdcnn::test {
namespace {

TEST(MemorySystem, BothStylesAgreeOnLeNet) {
  const std::string options = "--limit 3 --save-outputs batch=2 stream_length=32 tlm.style=";
  const Finished loose = run_file({}, options + "lt");
  const Finished approximate = run_file({}, options + "at");
  EXPECT_EQ(approximate.outputs(), loose.outputs());
  for (const char* part : {"latency", "throughput", "memory"}) {
    EXPECT_EQ(approximate.report.at(part), loose.report.at(part));
  }
}

TEST(MemorySystem, ARunSaysWhetherItUsedDmi) {
  const auto run_with = [](const std::string& options) {
    return run_model(branching_network(), "--limit 1 --save-outputs stream_length=32 " + options);
  };
  const Finished plain = run_with("");
  EXPECT_EQ(plain.report.at_pointer("/memory/used_dmi"), false);
  EXPECT_THAT(plain.summary, HasSubstr("ddr3-1600 at 12.8 GB/s"));

  const Finished direct = run_with("memory.dmi=grant");
  EXPECT_EQ(direct.report.at_pointer("/memory/used_dmi"), true);
  EXPECT_THAT(direct.summary, HasSubstr("reached by DMI"));
  EXPECT_EQ(direct.outputs(), plain.outputs());
  EXPECT_LT(direct.sum("stalls"), plain.sum("stalls"));
  EXPECT_EQ(run_with("memory.dmi=grant tlm.style=at").report.at("memory"),
            plain.report.at("memory"));
}

TEST(MemorySystem, APartBringsItsBandwidthUnlessOneIsGiven) {
  const auto peak = [](const std::string& options) {
    return run_file({}, "--timing-only " + options)["/config/memory/bandwidth_gbps"];
  };
  EXPECT_EQ(peak("memory.part=ddr4-2400"), 19.2);
  EXPECT_EQ(peak("memory.bandwidth_gbps=3 memory.part=ddr4-2400"), 3);
}

TEST(MemorySystem, TheBusTraceHoldsEachAccessOfTheFirstJob) {
  const std::string options = "--trace bus batch=1 scratchpad.kib=3 stream_length=32 ";
  const Finished run = run_model(branching_network(), options + "--limit 2");
  const std::string& trace = run.files.at("bus.stl");
  const Names lines = split(trace, '\n');
  EXPECT_THAT(lines.at(0), testing::StartsWith("# scdcnn bus trace, format 1"));
  // The header's 96 bytes, as two accesses.
  EXPECT_EQ(lines.at(1), "0:\t(128)\tread\t0x0");
  double accesses = 0;
  double last_cycle = -1;
  for (const std::string& line : std::span(lines).subspan(1)) {
    ASSERT_THAT(
        line, testing::MatchesRegex("[0-9]+:\t\\([0-9]+\\)\t(read|write)\t0x([0-9a-f]*[048c])?0"));
    EXPECT_GT(std::stod(line), last_cycle);
    last_cycle = std::stod(line);
    accesses += std::stod(line.substr(line.find('(') + 1)) / 64;
  }
  EXPECT_THAT(trace, HasSubstr("write"));
  EXPECT_LT(last_cycle, run["/latency/cycles_per_image"]);
  EXPECT_EQ(accesses,
            run["/memory/row_hits"] + run["/memory/row_misses"] + run["/memory/row_conflicts"]);
  EXPECT_EQ(run_model(branching_network(), options + "--timing-only").files.at("bus.stl"), trace);
}

}  // namespace
}  // namespace scdcnn::test
