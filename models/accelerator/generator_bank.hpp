// The bitstream generators: a comparator for each lane of each cluster's inputs, and one for each
// weight. The levels of the next pass are loaded while the current one runs, so the bank adds no
// time.
#pragma once

#include <systemc>
#include <vector>

#include "scdcnn/accelerator/context.hpp"
#include "scdcnn/circuits/values.hpp"

namespace scdcnn {

class GeneratorBank : public sc_core::sc_module {
 public:
  GeneratorBank(const sc_core::sc_module_name& name, Context& context)
      : sc_module(name), context_(context) {}

  static BoxArray<Level> input_levels(const TensorView& input, const Box& box,
                                      const LevelScale& scale);
  /// Valid until the next call.
  const Level* weight_levels(const TileSlot& slot, const TileData& data);
  void account(const TileSlot& slot);

 private:
  Context& context_;
  std::vector<Level> weights_;
};

}  // namespace scdcnn
