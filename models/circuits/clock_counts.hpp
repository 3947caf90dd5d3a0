// The two ends of a chain of stream circuits, clock by clock: the array or the generators alone at
// its start, and the output counters at its end.
#pragma once

#include <memory>

#include "scdcnn/circuits/neurons.hpp"
#include "scdcnn/circuits/scaler.hpp"
#include "scdcnn/circuits/signals.hpp"

namespace scdcnn {

/// Writes one group's part of `counts`: each neuron's sum of products on that clock, as the
/// format's adder finds it, plus its share of the channel's offset. `channels` starts at the box of
/// `counts`.
///
/// The approximate counter takes lanes in fours. The first two pass through an OR and the other two
/// through an AND, and each result counts twice. Up to three lanes left over are counted exactly.
/// The MUX passes on the product of one lane.
std::unique_ptr<StreamCircuit> make_array(const Neurons& neurons, std::int32_t group,
                                          const ChannelRegisters* channels, Signals& counts);

/// Writes a bipolar stream for each level, plus the offset's share. A channel is a lane.
std::unique_ptr<StreamCircuit> make_generators(const StreamFormat& format,
                                               const BoxArray<Level>& levels,
                                               const ChannelRegisters* channels, Signals& streams);

/// Adds each clock's signals to the totals.
std::unique_ptr<StreamCircuit> make_counters(const Signals& signals, Signals& totals);

}  // namespace scdcnn
