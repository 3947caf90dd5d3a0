#include "harness.hpp"
#include "random_parts.hpp"

namespace scdcnn::oracle {
namespace {

/// An odd number of elements, so that each vector loop has a remainder.
constexpr Box kCodeRow = Box::whole({1, 1, 333}, 1);

std::vector<CodeFormat> every_code_format() {
  std::vector<CodeFormat> formats{{16, 1}};
  for (int bits = 2; bits <= 15; ++bits) formats.insert(formats.end(), {{bits, 0}, {bits, 1}});
  return formats;
}

/// Memory may hold any bytes, also those of codes that are too wide for the format.
Numbers stored_codes(Dice& dice, CodeFormat format) {
  const CodeFormat widest{format.bits > 8 ? 15 + format.is_signed : 8, format.is_signed};
  return tabulate(kCodeRow, [&](const Place& /*at*/) {
    return random_code(dice, dice.chance(0.9) ? format : widest);
  });
}

TEST(Codes, DecodeToTheOraclesValues) {
  for (const CodeFormat format : every_code_format()) {
    Dice dice(20, format.bits);
    const Numbers codes = stored_codes(dice, format);
    const Numbers expected = tabulate(kCodeRow, [&](auto at) { return decode(format, codes[at]); });
    EXPECT_TRUE(on_every_target([&] {
      Values values(kCodeRow);
      format.decode(pack(format, codes.data).data(), kCodeRow.size(), values.at(0));
      return matches(to_numbers(values), expected);
    })) << format.bits
        << " bits, signed " << format.is_signed;
  }
}

TEST(Codes, DecodeToTheOraclesLevels) {
  for (const CodeFormat format : every_code_format()) {
    for (int trial = 0; trial < 20; ++trial) {
      Dice dice(21, format.bits, trial);
      const StreamFormat stream{length_for(trial), static_cast<Encoding>(trial / 10)};
      const bool is_signed = format.is_signed != 0 || dice.chance(0.3);
      const Numbers codes = stored_codes(dice, format);
      const Numbers expected = tabulate(kCodeRow, [&](const Place& at) {
        return level_of(decode(format, codes[at]), stream.length, stream.encoding, is_signed);
      });
      ASSERT_TRUE(on_every_target([&] {
        std::vector<Level> levels(codes.data.size());
        format.decode(pack(format, codes.data).data(), kCodeRow.size(),
                      LevelScale(stream, is_signed), levels.data());
        return matches({kCodeRow, {levels.begin(), levels.end()}}, expected);
      })) << format.bits
          << " bits, signed " << format.is_signed << ", trial " << trial;
    }
  }
}

TEST(Codes, AreRoundedAndSaturatedAsTheOracleDoes) {
  for (const CodeFormat format : every_code_format()) {
    Dice dice(22, format.bits);
    const Numbers values = tabulate(kCodeRow, [&](const Place& /*at*/) {
      const int halfway = (2 * random_code(dice, format) + 1) * (kOne / code_range(format)) / 2;
      return dice.one_of({halfway + dice.between(-1, 1), dice.awkward(-kMaxValue, kMaxValue)});
    });
    const Numbers expected =
        tabulate(kCodeRow, [&](auto at) { return encode(format, values[at]); });
    EXPECT_TRUE(on_every_target([&] {
      std::vector<std::uint8_t> bytes(kCodeRow.size() * format.bytes());
      format.encode(values.data.data(), kCodeRow.size(), bytes.data());
      return matches({kCodeRow, unpack(format, bytes)}, expected);
    })) << format.bits
        << " bits, signed " << format.is_signed;
  }
}

TEST(Scaler, EqualsTheOracleForAnyRegisters) {
  Dice dice(23);
  for (int trial = 0; trial < 50000; ++trial) {
    const ChannelRegisters channel{
        .bias = dice.one_of({0, dice.between(-kOne, kOne), dice.awkward(INT32_MIN, INT32_MAX)}),
        .multiplier = static_cast<std::int16_t>(dice.awkward(INT16_MIN, INT16_MAX)),
        .shift = static_cast<std::uint16_t>(dice.between(0, dice.one_of({4, 32, 63})))};
    const int sum = dice.one_of({dice.between(-99, 99), dice.awkward(INT32_MIN, INT32_MAX)});
    ASSERT_EQ(channel.scale(sum), scale(channel, sum)) << "trial " << trial;
  }
}

}  // namespace
}  // namespace scdcnn::oracle
