// The pooling, activation and LRN units. Each holds the circuits of its kind from circuits/stages/.
// A binary circuit comes `stages.width` times, and each takes one input a cycle.
#pragma once

#include <cstdint>
#include <systemc>

#include "scdcnn/accelerator/context.hpp"

namespace scdcnn {

class StageUnit : public sc_core::sc_module {
 public:
  StageUnit(const sc_core::sc_module_name& name, Context& context, Unit unit)
      : sc_module(name), context_(context), unit_(unit) {}

  static Values run(const TileSlot& slot, std::int32_t stage, const TileData& data,
                    const Values& input);
  void account(const TileSlot& slot, std::int32_t stage);

 private:
  Context& context_;
  Unit unit_;
};

}  // namespace scdcnn
