// One role's generators for the per-clock kernel: a number source for each lane, and a comparator
// for each lane of each row. A row is a patch or a filter. Highway includes this once for each
// target.
#if defined(SCDCNN_COMPARATORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCDCNN_COMPARATORS_INL
#undef SCDCNN_COMPARATORS_INL
#else
#define SCDCNN_COMPARATORS_INL
#endif

#include <hwy/aligned_allocator.h>
#include <hwy/highway.h>

#include <array>
#include <vector>

#include "scdcnn/circuits/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace scdcnn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

inline constexpr std::int32_t kWordLanes = 32;

class Comparators {
 public:
  /// `arrangement` gives the lane in each bit of each word, or -1.
  Comparators(const Lanes& lanes, Role role, const std::vector<std::int32_t>& arrangement,
              std::int32_t rows)
      : format_(lanes.format()),
        lfsr_(role, format_.lfsr_width),
        generator_(format_, role),
        gated_level_(role == Role::kInput && lanes.product() == Product::kGatedXnor
                         ? format_.length / 2
                         : INT32_MAX),
        arrangement_(arrangement),
        words_(static_cast<std::int32_t>(arrangement.size()) / kWordLanes),
        rows_(rows),
        size_(std::int64_t{words_} * rows),
        clock_stride_(round_up<std::int64_t>(size_, kWordLanes) + kWordLanes / 2),
        levels_(zeros<Level>(size_ * kWordLanes)),
        marks_(zeros<std::uint32_t>(size_)),
        bits_(zeros<std::uint32_t>(clock_stride_ * kBurst)),
        states_(arrangement.size()),
        idle_(static_cast<std::size_t>(words_)) {
    for (std::size_t slot = 0; slot < arrangement.size(); ++slot) {
      const std::int32_t lane = arrangement[slot];
      if (lane < 0) continue;
      states_[slot] = generator_.first_state(role == Role::kInput ? lanes.input_key(lane)
                                                                  : lanes.weight_key(lane));
      for (std::size_t phase = 0; phase < kIdlePeriod; ++phase) {
        idle_[slot / kWordLanes][phase] |= (~idle_word(lane) >> phase & 1U) << slot % kWordLanes;
      }
    }
  }

  std::int32_t words() const { return words_; }
  std::int32_t rows() const { return rows_; }
  /// By word and then row: the lanes that are gated, or whose level is negative.
  const std::uint32_t* marks() const { return marks_.get(); }
  bool any_marks() const { return any_marks_; }

  /// Takes one row's levels, by lane.
  void load(std::int32_t row, const Level* levels) {
    for (std::int64_t word = 0; word < words_; ++word) {
      const std::int32_t* lanes = &arrangement_[word * kWordLanes];
      Level* held = levels_.get() + (word * rows_ + row) * kWordLanes;
      std::uint32_t marks = 0;
      for (std::int32_t bit = 0; bit < kWordLanes; ++bit) {
        if (lanes[bit] < 0) continue;
        const Level level = levels[lanes[bit]];
        held[bit] = static_cast<Level>(level == gated_level_ ? 0 : std::abs(level));
        marks |= (level == gated_level_ || level < 0 ? 1U : 0U) << bit;
      }
      marks_[word * rows_ + row] = marks;
      any_marks_ |= marks != 0;
    }
  }

  /// The streams' bits, by word and then row. A gated lane has the complement of its idle stream.
  const std::uint32_t* clock(std::int32_t time) {
    if (time % kBurst == 0) {
      for (std::int64_t word = 0; word < words_; ++word) compare(word, time);
    }
    std::uint32_t* const bits = bits_.get() + time % kBurst * clock_stride_;
    if (!any_marks_ || gated_level_ == INT32_MAX) return bits;
    for (std::int64_t word = 0; word < words_; ++word) {
      const std::uint32_t idle = idle_[word][time % kIdlePeriod];
      for (std::int64_t at = word * rows_, end = at + rows_; at < end; ++at) {
        bits[at] |= marks_[at] & idle;
      }
    }
    return bits;
  }

 private:
  /// Levels are read once for this many clocks, which is the shortest stream.
  static constexpr std::int32_t kBurst = kMinStreamLength;
  static constexpr std::size_t kIdlePeriod = 4;
  using D = hn::CappedTag<Level, kWordLanes>;
  static constexpr std::int32_t kWidth = hn::MaxLanes(D());

  template <class T>
  static hwy::AlignedFreeUniquePtr<T[]> zeros(std::int64_t count) {
    auto array = hwy::AllocateAligned<T>(static_cast<std::size_t>(count));
    if (!array) throw std::bad_alloc();
    std::fill_n(array.get(), count, T{0});
    return array;
  }

  /// One word's numbers for a burst of clocks.
  HWY_INLINE void draw(std::int64_t word, std::int32_t time, Level* HWY_RESTRICT numbers) {
    std::uint16_t* HWY_RESTRICT states = &states_[word * kWordLanes];
    const int excess = format_.lfsr_width - format_.level_bits();
    const int left = std::max(-excess, 0);
    const int right = std::max(excess, 0);
    const Lfsr lfsr = lfsr_;
    for (std::int32_t clock = 0; clock < kBurst; ++clock, numbers += kWordLanes) {
      if (format_.generator == GeneratorKind::kSobol) {
        const std::int32_t point = generator_.number(0, time + clock);
        for (int bit = 0; bit < kWordLanes; ++bit) {
          numbers[bit] = static_cast<Level>(states[bit] ^ point);
        }
        continue;
      }
      const hn::RebindToUnsigned<D> d;
      for (int bit = 0; bit < kWordLanes; bit += kWidth) {
        const auto state = hn::LoadU(d, states + bit);
        hn::Store(hn::BitCast(D(), hn::ShiftRightSame(hn::ShiftLeftSame(state, left), right)), D(),
                  numbers + bit);
        const auto parity =
            hn::And(hn::PopulationCount(hn::And(state, hn::Set(d, lfsr.taps))), hn::Set(d, 1));
        hn::StoreU(hn::Or(hn::And(hn::ShiftLeft<1>(state), hn::Set(d, lfsr.mask)), parity), d,
                   states + bit);
      }
    }
  }

  HWY_INLINE void compare(std::int64_t word, std::int32_t time) {
    const D d;
    HWY_ALIGN Level drawn[kBurst * kWordLanes];
    draw(word, time, drawn);
    hn::Vec<D> numbers[kBurst * kWordLanes / kWidth];
    for (std::size_t index = 0; index < std::size(numbers); ++index) {
      numbers[index] = hn::Load(d, drawn + index * kWidth);
    }
    const Level* levels = levels_.get() + word * rows_ * kWordLanes;
    const std::int64_t stride = clock_stride_;
    std::uint32_t* bits = bits_.get() + word * rows_;
    for (const std::uint32_t* const end = bits + rows_; bits != end; ++bits, levels += kWordLanes) {
      hn::Vec<D> held[kWordLanes / kWidth];
      for (int part = 0; part < kWordLanes / kWidth; ++part) {
        held[part] = hn::Load(d, levels + part * kWidth);
      }
      HWY_UNROLL(8)
      for (std::int32_t clock = 0; clock < kBurst; ++clock) {
        std::uint32_t ones = 0;
        for (int part = 0; part < kWordLanes / kWidth; ++part) {
          std::array<std::uint32_t, 2> mask{};
          hn::StoreMaskBits(d, hn::Lt(numbers[clock * kWordLanes / kWidth + part], held[part]),
                            reinterpret_cast<std::uint8_t*>(mask.data()));
          ones |= mask[0] << part * kWidth;
        }
        bits[clock * stride] = ones;
      }
    }
  }

  StreamFormat format_;
  Lfsr lfsr_;
  Generator generator_;
  std::int32_t gated_level_;
  const std::vector<std::int32_t>& arrangement_;
  std::int32_t words_;
  std::int32_t rows_;
  std::int64_t size_;
  /// An odd number of cache lines, so that a burst's clocks fall into different sets.
  std::int64_t clock_stride_;
  hwy::AlignedFreeUniquePtr<Level[]> levels_;
  hwy::AlignedFreeUniquePtr<std::uint32_t[]> marks_;
  hwy::AlignedFreeUniquePtr<std::uint32_t[]> bits_;
  std::vector<std::uint16_t> states_;
  std::vector<std::array<std::uint32_t, kIdlePeriod>> idle_;
  bool any_marks_ = false;
};

}  // namespace scdcnn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
