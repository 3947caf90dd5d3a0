// The DRAM channel against counts worked out on paper. The clock is the part's own, so that a cycle
// is one of the data sheet's clocks.
#include "harness.hpp"
#include "scdcnn/platform/dram_channel.hpp"

namespace scdcnn::test {
namespace {

constexpr bool kReading = false;
constexpr bool kWriting = true;

platform::DramChannel channel_of(const DramPart& part, double bandwidth_gbps = 0) {
  Hardware hardware;
  hardware.clock_mhz = part.clock_mhz;
  hardware.memory = {.part = part, .bandwidth_gbps = bandwidth_gbps};
  return {hardware, 0};
}

// DDR3-1600 has CL = RCD = RP = 10, and an access of 64 bytes takes 4 clocks. The eight banks take
// turns every 8 KiB.
constexpr std::uint64_t kNextBank = 8192;
constexpr std::uint64_t kNextRow = 8 * kNextBank;

TEST(DramChannel, AMissAHitAndAConflict) {
  auto channel = channel_of(kDdr3);
  EXPECT_EQ(channel.serve(0, 0, 64, kReading), 10 + 10 + 4);
  EXPECT_EQ(channel.serve(100, 64, 256, kReading), 100 + 10 + 16);
  EXPECT_EQ(channel.serve(200, kNextRow, 64, kReading), 200 + 10 + 10 + 10 + 4);
  // Two bytes across a boundary are two accesses.
  EXPECT_EQ(channel.serve(300, kNextRow + 63, 2, kReading), 300 + 10 + 8);
  const platform::DramStatistics counts = channel.statistics();
  EXPECT_EQ(counts.row_hits, 6);
  EXPECT_EQ(counts.row_misses, 1);
  EXPECT_EQ(counts.row_conflicts, 1);
  EXPECT_EQ(counts.busy_cycles, 24 + 26 + 34 + 18);
}

TEST(DramChannel, AnotherBankOpensItsRowMeanwhileAndTheSameBankCannot) {
  auto channel = channel_of(kDdr3);
  EXPECT_EQ(channel.serve(0, kNextBank - 64, 128, kReading), 24 + 4);
  // The row stays open for RAS = 28.
  EXPECT_EQ(channel.serve(0, kNextRow, 64, kReading), 28 + 10 + 24);
  // The last of 8 reads comes 28 after the first, and the precharge RTP = 6 after that.
  channel.serve(100, kNextRow, 512, kReading);
  EXPECT_EQ(channel.serve(100, 0, 64, kReading), 100 + 28 + 6 + 10 + 24);
}

TEST(DramChannel, WritesTurnTheLinesRoundAndRecover) {
  auto channel = channel_of(kDdr3);
  EXPECT_EQ(channel.serve(0, 0, 64, kReading), 24);
  EXPECT_EQ(channel.serve(0, 0, 64, kWriting), 24 + 2 + 4);
  // WTR = 6, CWL = 8 and WR = 12.
  EXPECT_EQ(channel.serve(0, 0, 64, kReading), 30 + 6 + 10 + 4);
  EXPECT_EQ(channel.serve(100, 0, 64, kWriting), 100 + 8 + 4);
  EXPECT_EQ(channel.serve(100, kNextRow, 64, kReading), 112 + 12 + 10 + 24);
}

TEST(DramChannel, ARefreshClosesTheRowsAndBlocksThem) {
  // REFI = 6,240 and RFC = 88.
  auto channel = channel_of(kDdr3);
  channel.serve(0, 0, 64, kReading);
  EXPECT_EQ(channel.serve(6230, 0, 64, kReading), 6230 + 14);
  EXPECT_EQ(channel.serve(6240, 0, 64, kReading), 6240 + 10 + 88 + 24);
  EXPECT_EQ(channel.serve(5 * 6240 + 1000, 0, 64, kReading), 5 * 6240 + 1000 + 24);
  EXPECT_EQ(channel.serve(9 * 6240 + 50, 0, 64, kReading), 9 * 6240 + 10 + 88 + 24);
}

TEST(DramChannel, BankGroupsTakeTurns) {
  // DDR4-2400 has CL = RCD = 16. Neighbours are in different groups, and follow each other after 4
  // clocks. Within a group it is 6.
  auto channel = channel_of(kDdr4);
  EXPECT_EQ(channel.serve(0, 0, 512, kReading), 16 + 16 + 8 * 4);
  channel.serve(100, 0, 64, kReading);
  EXPECT_EQ(channel.serve(100, 256, 64, kReading), 100 + 6 + 16 + 4);
  EXPECT_EQ(channel.statistics().row_misses, 4);
}

TEST(DramChannel, TheBandwidthChangesOnlyTheTimeOfTheData) {
  EXPECT_EQ(channel_of(kDdr3, 3.2).serve(0, 0, 64, kReading), 10 + 10 + 16);
  // LPDDR4-3200 moves 32 bytes in 8 clocks.
  EXPECT_EQ(channel_of(kLpddr4).serve(0, 0, 64, kReading), 29 + 28 + 16);
}

}  // namespace
}  // namespace scdcnn::test
