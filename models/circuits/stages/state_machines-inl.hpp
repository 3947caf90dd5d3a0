// The parts that the activations and the LRN are made of, for a vector of circuits at a time.
// Highway includes this once for each target.
#if defined(SCDCNN_STATE_MACHINES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCDCNN_STATE_MACHINES_INL
#undef SCDCNN_STATE_MACHINES_INL
#else
#define SCDCNN_STATE_MACHINES_INL
#endif

#include <hwy/highway.h>

#include <vector>

#include "scdcnn/circuits/signals.hpp"
#include "scdcnn/circuits/stream_format.hpp"

HWY_BEFORE_NAMESPACE();
namespace scdcnn::stages::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// The circuits' registers are of type T.
template <class T>
struct StateMachines {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  using M = hn::Mask<D>;
  static constexpr std::int64_t kWidth = hn::MaxLanes(D());

  static HWY_INLINE V load(const T* from) { return hn::LoadU(D(), from); }
  static HWY_INLINE void store(V vector, T* to) { hn::StoreU(vector, D(), to); }
  static HWY_INLINE V all(std::int32_t value) { return hn::Set(D(), static_cast<T>(value)); }
  static HWY_INLINE V signal_of(M bits) { return hn::IfThenElse(bits, all(1), all(-1)); }

  /// Moves a counter that saturates at 0 and `top`, and returns its new state.
  static HWY_INLINE V count(T* state, V step, V top) {
    const V moved = hn::Min(hn::Max(hn::Add(load(state), step), all(0)), top);
    store(moved, state);
    return moved;
  }

  /// SC-ReLU's memory of its last outputs, which start as zeros. While fewer than half of them are
  /// 1, it forces a 1.
  class History {
   public:
    History(const Box& box, std::int32_t length) : length_(length), ones_(box) {
      for (std::int32_t bit = 0; bit < length; bit += kBits) words_.emplace_back(box);
    }

    /// The history on one clock.
    struct Slot {
      T* ones;
      T* words;
      std::int32_t bit;
      std::int32_t half;

      HWY_INLINE M pass(std::int64_t at, M wanted) const {
        const V sum = load(ones + at);
        const V word = load(words + at);
        const M output = hn::Or(wanted, hn::Lt(sum, all(half)));
        const V left = hn::IfThenElse(hn::TestBit(word, all(bit)), hn::Sub(sum, all(1)), sum);
        store(hn::IfThenElse(output, hn::Add(left, all(1)), left), ones + at);
        store(hn::IfThenElse(output, hn::Or(word, all(bit)), hn::AndNot(all(bit), word)),
              words + at);
        return output;
      }
    };

    std::int32_t ones(std::int64_t at) const { return ones_.data()[at]; }

    Slot on(std::int32_t time) {
      const std::int32_t place = time % length_;
      return {ones_.data(), words_[place / kBits].data(),
              static_cast<std::int32_t>(1U << place % kBits), (length_ + 1) / 2};
    }

   private:
    static constexpr std::int32_t kBits = 8 * sizeof(T);

    std::int32_t length_;
    VectorArray<T> ones_;
    std::vector<VectorArray<T>> words_;
  };
};

}  // namespace scdcnn::stages::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
