// Lanes lie across the bits of a word, so each clock is a binary matrix product of patches and
// filters. It counts the lanes whose streams differ, which makes the padding of a word count
// nothing.
#include "scdcnn/circuits/clock_counts.hpp"

#include <array>
#include <vector>

#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scdcnn/circuits/clock_counts.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include "scdcnn/circuits/comparators-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scdcnn::HWY_NAMESPACE {

/// Where the lanes lie. The approximate counter's fours come first, spread over four *paired* words
/// with one lane in each. A rest that would leave those mostly empty goes into *folded* words, in
/// which a lane's partner lies half a word away. Other adders have plain words.
struct Arrangement {
  Arrangement(std::int32_t fan_in, bool approximate) {
    if (!approximate) {
      lanes.resize(static_cast<std::size_t>(round_up(fan_in, kWordLanes)), -1);
      std::iota(lanes.begin(), lanes.begin() + fan_in, 0);
      return;
    }
    constexpr std::int32_t kHalf = kWordLanes / 2;
    const std::int32_t fours = fan_in / 4;
    const std::int32_t paired =
        4 * (fours % kWordLanes > kHalf ? fours : fours - fours % kWordLanes);
    const std::int32_t folded_pairs = 2 * fours - paired / 2;
    paired_words = 4 * ceil_div(paired / 4, kWordLanes);
    const std::int32_t words = paired_words + ceil_div(folded_pairs + fan_in % 4, kHalf);
    either.resize(static_cast<std::size_t>(words));
    lanes.resize(either.size() * kWordLanes, -1);
    for (std::int32_t lane = 0; lane < paired; ++lane) {
      lanes[(lane / 4 / kWordLanes * 4 + lane % 4) * kWordLanes + lane / 4 % kWordLanes] = lane;
    }
    for (std::int32_t lane = paired; lane < fan_in; ++lane) {
      const bool alone = lane >= 4 * fours;
      const std::int32_t slot = alone ? folded_pairs + lane % 4 : (lane - paired) / 2;
      const std::int32_t word = paired_words + slot / kHalf;
      const std::int32_t bit = slot % kHalf + (alone ? 0 : lane % 2 * kHalf);
      lanes[word * kWordLanes + bit] = lane;
      either[word] |= (alone || lane % 4 >= 2 ? 1U : 0U) << bit;
    }
  }

  /// The lane in each bit of each word, or -1.
  std::vector<std::int32_t> lanes;
  std::int32_t paired_words = 0;
  /// For each folded word: the bits that count if either partner's streams differ, not only both.
  std::vector<std::uint32_t> either;
};

class ArrayKernel final : public StreamCircuit {
 public:
  ArrayKernel(const Neurons& neurons, std::int32_t group, const ChannelRegisters* channels,
              Signals& counts)
      : format_(neurons.lanes.format()),
        product_(neurons.lanes.product()),
        fan_in_(neurons.lanes.fan_in()),
        arrangement_(fan_in_, format_.adder == Adder::kApproximate),
        pixels_(static_cast<std::int32_t>(counts.box().pixels())),
        filters_(neurons.channels_of(group, counts.box().channels)),
        inputs_(neurons.lanes, Role::kInput, arrangement_.lanes, round_up(pixels_, kTilePixels)),
        weights_(neurons.lanes, Role::kWeight, arrangement_.lanes,
                 round_up(filters_.size(), kWidth)),
        selector_(format_.seed),
        counts_(counts.data() + filters_.begin - counts.box().channels.begin),
        stride_(counts.box().channels.size()),
        offsets_(static_cast<std::size_t>(weights_.rows())),
        bases_(offsets_.size()) {
    std::vector<Level> patch(static_cast<std::size_t>(fan_in_));
    for (std::int32_t pixel = 0; pixel < pixels_; ++pixel) {
      neurons.gather_patches(counts.box(), pixel, 1, group, patch.data());
      inputs_.load(pixel, patch.data());
    }
    for (std::int32_t filter = 0; filter < filters_.size(); ++filter) {
      weights_.load(filter, neurons.filter(filters_.begin + filter));
      offsets_[filter] = channels[filters_.begin + filter - counts.box().channels.begin].offset;
    }
  }

  void clock(std::int32_t time) override {
    const bool mux = format_.adder == Adder::kMux;
    const std::int32_t all_agree = product_ == Product::kSignedAnd ? 0 : (mux ? 1 : fan_in_);
    const int bits = format_.level_bits();
    const std::int32_t* const offsets = offsets_.data();
    std::int32_t* HWY_RESTRICT const bases = bases_.data();
    for (std::int32_t filter = 0, end = weights_.rows(); filter < end; ++filter) {
      bases[filter] = all_agree + spread(offsets[filter], time, bits);
    }
    const Operands operands{inputs_.clock(time), inputs_.marks(),           weights_.clock(time),
                            weights_.marks(),    arrangement_.paired_words, inputs_.words()};
    if (mux) return multiply<Product::kGatedXnor>(select_lane(operands));
    if (product_ == Product::kSignedAnd) return multiply<Product::kSignedAnd>(operands);
    inputs_.any_marks() ? multiply<Product::kGatedXnor>(operands)
                        : multiply<Product::kXnor>(operands);
  }

 private:
  using D = hn::ScalableTag<std::uint32_t>;
  using V = hn::Vec<D>;
  static constexpr std::int32_t kWidth = hn::MaxLanes(D());
  static constexpr std::int32_t kTilePixels = 4;
  static constexpr std::int32_t kTileVectors = HWY_TARGET <= HWY_AVX3 ? 4 : 2;

  /// Each is indexed by word and then row.
  struct Operands {
    const std::uint32_t* inputs;
    const std::uint32_t* input_marks;
    const std::uint32_t* weights;
    const std::uint32_t* weight_marks;
    std::int32_t paired_words;
    std::int32_t words;
  };

  /// The MUX, as a single word in which every lane but one is gated and silent.
  Operands select_lane(const Operands& all) {
    selector_.step();
    const std::int64_t lane = selector_.choice(fan_in_);
    const std::uint32_t bit = 1U << lane % kWordLanes;
    const std::int64_t word = lane / kWordLanes;
    const std::int32_t rows = inputs_.rows();
    selected_.resize(std::size_t{2} * rows);
    for (std::int32_t row = 0; row < rows; ++row) {
      selected_[row] = all.inputs[word * rows + row] & bit;
      selected_[rows + row] = all.input_marks[word * rows + row] | ~bit;
    }
    return {
        selected_.data(), &selected_[rows], all.weights + word * weights_.rows(), nullptr, 0, 1};
  }

  template <Product kProduct>
  void multiply(const Operands& operands) {
    for (std::int32_t filter = 0; filter < weights_.rows(); filter += kTileVectors * kWidth) {
      switch (std::min((weights_.rows() - filter) / kWidth, kTileVectors)) {
        case 1: multiply_strip<kProduct, 1>(operands, filter); break;
        case 2: multiply_strip<kProduct, 2>(operands, filter); break;
        case 3: multiply_strip<kProduct, kTileVectors - 1>(operands, filter); break;
        default: multiply_strip<kProduct, kTileVectors>(operands, filter);
      }
    }
  }

  /// Where the streams differ; for kSignedAnd, where both are 1.
  template <Product kProduct>
  static HWY_INLINE V combine(const Operands& operands, std::int64_t input, std::int64_t weight) {
    const V x = hn::Set(D(), operands.inputs[input]);
    const V w = hn::Load(D(), operands.weights + weight);
    if constexpr (kProduct == Product::kXnor) return hn::Xor(x, w);
    if constexpr (kProduct == Product::kSignedAnd) return hn::And(x, w);
    return hn::Xor(x, hn::AndNot(hn::Set(D(), operands.input_marks[input]), w));
  }

  template <int kVectors, class Visit>
  static HWY_INLINE void for_each_sum(V* sums, Visit visit) {
    HWY_UNROLL(4)
    for (int pixel = 0; pixel < kTilePixels; ++pixel) {
      HWY_UNROLL(4)
      for (int vector = 0; vector < kVectors; ++vector) {
        visit(sums[pixel * kVectors + vector], pixel, vector * kWidth);
      }
    }
  }

  template <Product kProduct, int kVectors>
  HWY_NOINLINE void multiply_strip(const Operands operands, std::int32_t first_filter) {
    const std::int64_t input_rows = inputs_.rows();
    const std::int64_t weight_rows = weights_.rows();
    for (std::int32_t first_pixel = 0; first_pixel < pixels_; first_pixel += kTilePixels) {
      V sums[kTilePixels * kVectors];
      for_each_sum<kVectors>(sums, [](V& sum, int, int) HWY_ATTR { sum = hn::Zero(D()); });
      std::int64_t input = first_pixel;
      std::int64_t weight = first_filter;
      // An OR of two products is 0 where both differ, and an AND is 0 where either does.
      const auto add_pairs = [&](auto both) HWY_ATTR {
        for_each_sum<kVectors>(sums, [&](V& sum, int pixel, int filter) HWY_ATTR {
          const V a = combine<kProduct>(operands, input + pixel, weight + filter);
          const V b = combine<kProduct>(operands, input + input_rows + pixel,
                                        weight + weight_rows + filter);
          sum = hn::Add(sum, hn::PopulationCount(both ? hn::And(a, b) : hn::Or(a, b)));
        });
        input += 2 * input_rows;
        weight += 2 * weight_rows;
      };
      for (std::int32_t word = 0; word < operands.paired_words; word += 4) {
        add_pairs(std::true_type());
        add_pairs(std::false_type());
      }
      for_each_sum<kVectors>(sums, [](V& sum, int, int) HWY_ATTR { sum = hn::Add(sum, sum); });
      // Each pair is counted from both of its ends, and so twice.
      std::int32_t word = operands.paired_words;
      for (; kProduct != Product::kSignedAnd && word < std::ssize(arrangement_.either); ++word) {
        const V either = hn::Set(D(), arrangement_.either[word]);
        for_each_sum<kVectors>(sums, [&](V& sum, int pixel, int filter) HWY_ATTR {
          const V own = combine<kProduct>(operands, input + pixel, weight + filter);
          const V partner = hn::RotateRight<kWordLanes / 2>(own);
          sum = hn::Add(sum, hn::PopulationCount(hn::Or(hn::And(own, partner),
                                                        hn::And(either, hn::Or(own, partner)))));
        });
        input += input_rows;
        weight += weight_rows;
      }
      for (; word < operands.words; ++word) {
        for_each_sum<kVectors>(sums, [&](V& sum, int pixel, int filter) HWY_ATTR {
          const V bits = combine<kProduct>(operands, input + pixel, weight + filter);
          sum = hn::Add(sum, hn::PopulationCount(bits));
          if constexpr (kProduct == Product::kSignedAnd) {
            const V negative = hn::Xor(hn::Set(D(), operands.input_marks[input + pixel]),
                                       hn::Load(D(), operands.weight_marks + weight + filter));
            sum = hn::Sub(sum, hn::ShiftLeft<1>(hn::PopulationCount(hn::And(bits, negative))));
          }
        });
        input += input_rows;
        weight += weight_rows;
      }
      store<kProduct, kVectors>(sums, first_pixel, first_filter);
    }
  }

  template <Product kProduct, int kVectors>
  HWY_INLINE void store(V* sums, std::int32_t first_pixel, std::int32_t first_filter) {
    const hn::RebindToSigned<D> d;
    const std::int32_t pixels = pixels_ - first_pixel;
    const std::int32_t filters = filters_.size() - first_filter;
    const std::int64_t stride = stride_;
    const std::int32_t* const bases = &bases_[first_filter];
    std::int32_t* const counts = counts_ + first_pixel * stride + first_filter;
    const auto last = hn::FirstN(d, static_cast<std::size_t>(filters - (kVectors - 1) * kWidth));
    for_each_sum<kVectors>(sums, [&](V& sum, int pixel, int filter) HWY_ATTR {
      if (pixel >= pixels) return;
      const auto base = hn::LoadU(d, bases + filter);
      const auto count = kProduct == Product::kSignedAnd
                             ? hn::Add(base, hn::BitCast(d, sum))
                             : hn::Sub(base, hn::BitCast(d, hn::Add(sum, sum)));
      std::int32_t* const place = counts + pixel * stride + filter;
      filter < (kVectors - 1) * kWidth || filters >= kVectors* kWidth
          ? hn::StoreU(count, d, place)
          : hn::BlendedStore(count, last, d, place);
    });
  }

  StreamFormat format_;
  Product product_;
  std::int32_t fan_in_;
  Arrangement arrangement_;
  std::int32_t pixels_;
  Range filters_;
  Comparators inputs_;
  Comparators weights_;
  Selector selector_;
  std::int32_t* counts_;
  std::int32_t stride_;
  std::vector<std::int32_t> offsets_;
  std::vector<std::int32_t> bases_;
  std::vector<std::uint32_t> selected_;
};

class GeneratorKernel final : public StreamCircuit {
 public:
  GeneratorKernel(const StreamFormat& format, const BoxArray<Level>& levels,
                  const ChannelRegisters* channels, Signals& streams)
      : generator_(format, Role::kInput),
        length_bits_(format.level_bits()),
        channels_(channels),
        streams_(streams),
        levels_(streams.box()),
        numbers_(static_cast<std::size_t>(streams.box().channels.size())),
        offsets_(numbers_.size()) {
    const Box& box = streams.box();
    for (std::int64_t pixel = 0; pixel < box.pixels(); ++pixel) {
      std::copy_n(levels.at(box.pixel(pixel)) + box.channels.begin - levels.box().channels.begin,
                  numbers_.size(), levels_.data() + pixel * box.channels.size());
    }
    for (std::int32_t channel = box.channels.begin; channel < box.channels.end; ++channel) {
      keys_.push_back(generator_.key(channel));
    }
  }

  void clock(std::int32_t time) override {
    const std::int64_t channels = std::ssize(keys_);
    for (std::int64_t c = 0; c < channels; ++c) {
      numbers_[c] = generator_.number(keys_[c], time);
      offsets_[c] = spread(channels_[c].offset, time, length_bits_);
    }
    for (std::int64_t first = 0; first < streams_.size(); first += channels) {
      const std::int32_t* levels = levels_.data() + first;
      std::int32_t* HWY_RESTRICT out = streams_.data() + first;
      for (std::int64_t c = 0; c < channels; ++c) {
        out[c] = offsets_[c] + (numbers_[c] < levels[c] ? 1 : -1);
      }
    }
  }

 private:
  Generator generator_;
  int length_bits_;
  const ChannelRegisters* channels_;
  Signals& streams_;
  Signals levels_;
  std::vector<std::uint32_t> keys_;
  std::vector<std::int32_t> numbers_;
  std::vector<std::int32_t> offsets_;
};

class CounterKernel final : public StreamCircuit {
 public:
  CounterKernel(const Signals& signals, Signals& totals) : signals_(signals), totals_(totals) {}

  void clock(std::int32_t /*time*/) override {
    const hn::ScalableTag<std::int32_t> d;
    const std::int32_t* const signals = signals_.data();
    std::int32_t* const totals = totals_.data();
    for (std::int64_t at = 0, end = totals_.size(); at < end; at += hn::MaxLanes(d)) {
      hn::Store(hn::Add(hn::Load(d, totals + at), hn::Load(d, signals + at)), d, totals + at);
    }
  }

 private:
  const Signals& signals_;
  Signals& totals_;
};

std::unique_ptr<StreamCircuit> new_array(const Neurons& neurons, std::int32_t group,
                                         const ChannelRegisters* channels, Signals& counts) {
  return std::make_unique<ArrayKernel>(neurons, group, channels, counts);
}

std::unique_ptr<StreamCircuit> new_generators(const StreamFormat& format,
                                              const BoxArray<Level>& levels,
                                              const ChannelRegisters* channels, Signals& streams) {
  return std::make_unique<GeneratorKernel>(format, levels, channels, streams);
}

std::unique_ptr<StreamCircuit> new_counters(const Signals& signals, Signals& totals) {
  return std::make_unique<CounterKernel>(signals, totals);
}

}  // namespace scdcnn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scdcnn {

HWY_EXPORT(new_array);
HWY_EXPORT(new_generators);
HWY_EXPORT(new_counters);

std::unique_ptr<StreamCircuit> make_array(const Neurons& neurons, std::int32_t group,
                                          const ChannelRegisters* channels, Signals& counts) {
  return HWY_DYNAMIC_DISPATCH(new_array)(neurons, group, channels, counts);
}

std::unique_ptr<StreamCircuit> make_generators(const StreamFormat& format,
                                               const BoxArray<Level>& levels,
                                               const ChannelRegisters* channels, Signals& streams) {
  return HWY_DYNAMIC_DISPATCH(new_generators)(format, levels, channels, streams);
}

std::unique_ptr<StreamCircuit> make_counters(const Signals& signals, Signals& totals) {
  return HWY_DYNAMIC_DISPATCH(new_counters)(signals, totals);
}

}  // namespace scdcnn
#endif
