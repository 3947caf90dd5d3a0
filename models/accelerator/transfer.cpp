#include "scdcnn/accelerator/transfer.hpp"

namespace scdcnn {

Transfer tensor_transfer(const Operand& operand, std::uint64_t base, const Box& box) {
  const Bytes code = operand.format.bytes();
  const Bytes pixel = operand.shape.channels * code;
  const Bytes row = operand.shape.width * pixel;
  const Bytes image = operand.space == Space::kProgram ? 0 : operand.image_bytes();

  Transfer transfer;
  transfer.address =
      base + static_cast<std::uint64_t>(box.images.begin * image + box.rows.begin * row +
                                        box.columns.begin * pixel + box.channels.begin * code);
  transfer.run = box.channels.size() * code;
  transfer.levels = {
      {{box.columns.size(), pixel}, {box.rows.size(), row}, {box.images.size(), image}}};
  for (Transfer::Level& level : transfer.levels) {
    if (level.count != 1 && level.stride != transfer.run) break;
    transfer.run *= level.count;
    level.count = 1;
  }
  return transfer;
}

BurstCursor::BurstCursor(const Transfer& transfer, Bytes burst_bytes)
    : transfer_(transfer),
      burst_bytes_(burst_bytes),
      total_(transfer.bytes()),
      left_in_run_(transfer.run),
      address_(transfer.address) {}

void BurstCursor::advance() {
  const Bytes step = bytes();
  moved_ += step;
  left_in_run_ -= step;
  address_ += static_cast<std::uint64_t>(step);
  if (left_in_run_ != 0) return;

  left_in_run_ = transfer_.run;
  address_ = transfer_.address;
  std::int64_t runs = moved_ / transfer_.run;
  for (const Transfer::Level& level : transfer_.levels) {
    address_ += static_cast<std::uint64_t>(runs % level.count * level.stride);
    runs /= level.count;
  }
}

}  // namespace scdcnn
