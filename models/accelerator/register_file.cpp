#include "scdcnn/accelerator/register_file.hpp"

#include <cstring>
#include <optional>

#include "scdcnn/accelerator/process.hpp"
#include "scdcnn/interface/image.h"

namespace scdcnn {
namespace {

enum class Access { kRO, kRW, kWO, kW1C, kMASK };

std::optional<Access> access_at(std::uint64_t offset) {
  static constexpr std::pair<std::uint64_t, Access> kRegisters[] = {
#define SCDCNN_X(name, offset, access, description) {(offset), Access::k##access},
      SCDCNN_REGISTERS(SCDCNN_X)
#undef SCDCNN_X
  };
  for (const auto& [at, access] : kRegisters) {
    if (at == offset) return access;
  }
  return std::nullopt;
}

/// The bits of the word that the payload's byte enables select.
std::uint32_t enabled_bits(const tlm::tlm_generic_payload& payload) {
  const unsigned char* enables = payload.get_byte_enable_ptr();
  if (enables == nullptr) return ~0U;
  std::uint32_t mask = 0;
  for (unsigned byte = 0; byte < 4; ++byte) {
    if (enables[byte % payload.get_byte_enable_length()] == TLM_BYTE_ENABLED)
      mask |= 0xffU << 8 * byte;
  }
  return mask;
}

tlm::tlm_response_status check_access(const tlm::tlm_generic_payload& payload) {
  if (!access_at(payload.get_address())) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  // Some processor models leave the streaming width at 0.
  const unsigned width = payload.get_streaming_width();
  if (payload.get_data_length() != 4 || (width != 0 && width < 4))
    return tlm::TLM_BURST_ERROR_RESPONSE;
  if (payload.get_byte_enable_ptr() != nullptr && payload.get_byte_enable_length() == 0) {
    return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
  }
  if (payload.is_write() && access_at(payload.get_address()) == Access::kRO) {
    return tlm::TLM_COMMAND_ERROR_RESPONSE;
  }
  return tlm::TLM_OK_RESPONSE;
}

constexpr std::uint32_t kStatusFlags = SCDCNN_STATUS_DONE | SCDCNN_STATUS_ERROR;

}  // namespace

RegisterFile::RegisterFile(const sc_core::sc_module_name& name, Context& context)
    : sc_module(name), context_(context) {
  socket.register_b_transport(this, &RegisterFile::b_transport);
  socket.register_transport_dbg(this, &RegisterFile::transport_dbg);
  word(SCDCNN_REG_ID) = SCDCNN_ID;
  word(SCDCNN_REG_FORMAT) = SCDCNN_IMAGE_FORMAT;
  word(SCDCNN_REG_CAP_UNITS) = static_cast<std::uint32_t>(context.hardware.array.units);
  word(SCDCNN_REG_CAP_LANES) = static_cast<std::uint32_t>(context.hardware.array.lanes);
  word(SCDCNN_REG_CAP_SCRATCHPAD) = static_cast<std::uint32_t>(context.hardware.scratchpad.kib);
  word(SCDCNN_REG_CAP_ADDRESS_BITS) = static_cast<std::uint32_t>(context.hardware.bus.address_bits);

  SCDCNN_HAS_PROCESS(RegisterFile);
  SC_METHOD(drive_interrupt);
  sensitive << changed_;
  SC_METHOD(follow_reset_input);
  sensitive << reset;
}

void RegisterFile::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  // An access has effects, so it must happen at its own time.
  if (delay != sc_core::SC_ZERO_TIME) wait(delay);
  delay = context_.clock.delay_until(context_.clock.now() + 1);
  payload.set_dmi_allowed(false);
  payload.set_response_status(check_access(payload));
  if (!payload.is_response_ok() || payload.get_command() == tlm::TLM_IGNORE_COMMAND) return;

  const auto offset = static_cast<std::uint32_t>(payload.get_address());
  const std::uint32_t mask = enabled_bits(payload);
  std::uint32_t data = 0;
  std::memcpy(&data, payload.get_data_ptr(), sizeof data);
  if (payload.is_write()) {
    write(offset, data & mask, mask);
    return;
  }
  data = (data & ~mask) | (word(offset) & mask);
  std::memcpy(payload.get_data_ptr(), &data, sizeof data);
}

unsigned RegisterFile::transport_dbg(tlm::tlm_generic_payload& payload) {
  if (!payload.is_read() || payload.get_address() >= sizeof words_) return 0;
  const auto bytes = static_cast<unsigned>(
      std::min<std::uint64_t>(payload.get_data_length(), sizeof words_ - payload.get_address()));
  std::copy_n(reinterpret_cast<const unsigned char*>(words_.data()) + payload.get_address(), bytes,
              payload.get_data_ptr());
  return bytes;
}

void RegisterFile::write(std::uint32_t offset, std::uint32_t value, std::uint32_t mask) {
  if (reset.read()) return;
  const bool busy = (word(SCDCNN_REG_STATUS) & SCDCNN_STATUS_BUSY) != 0;
  if (offset == SCDCNN_REG_STATUS) {
    word(offset) &= ~(value & kStatusFlags);
  } else if (offset == SCDCNN_REG_IRQ_ENABLE) {
    word(offset) = ((word(offset) & ~mask) | value) & kStatusFlags;
  } else if (offset == SCDCNN_REG_CONTROL && (value & SCDCNN_CONTROL_RESET) != 0) {
    apply_reset();
  } else if (offset == SCDCNN_REG_CONTROL && (value & SCDCNN_CONTROL_START) == 0) {
    return;
  } else if (busy) {
    raise(SCDCNN_ERROR_BUSY);
  } else if (offset == SCDCNN_REG_CONTROL) {
    start();
  } else {
    word(offset) = (word(offset) & ~mask) | value;
  }
  changed_.notify(sc_core::SC_ZERO_TIME);
}

void RegisterFile::start() {
  word(SCDCNN_REG_STATUS) = SCDCNN_STATUS_BUSY;
  word(SCDCNN_REG_ERROR_CODE) = SCDCNN_ERROR_NONE;
  started_ = true;
  start_event_.notify(sc_core::SC_ZERO_TIME);
}

Job RegisterFile::take_job() {
  while (!started_) wait(start_event_);
  started_ = false;
  cancelled_ = false;
  return {address(SCDCNN_REG_PROGRAM_LO), address(SCDCNN_REG_INPUT_LO),
          address(SCDCNN_REG_OUTPUT_LO),  address(SCDCNN_REG_WORK_LO),
          word(SCDCNN_REG_IMAGE_COUNT),   word(SCDCNN_REG_IMAGE_INDEX),
          word(SCDCNN_REG_PASS_INDEX)};
}

void RegisterFile::finish_job(scdcnn_error error, std::uint32_t command, Cycles cycles) {
  if (cancelled_) return;
  word(SCDCNN_REG_STATUS) &= ~SCDCNN_STATUS_BUSY;
  word(SCDCNN_REG_CYCLES_LO) = static_cast<std::uint32_t>(cycles);
  word(SCDCNN_REG_CYCLES_HI) = static_cast<std::uint32_t>(cycles >> 32);
  if (error == SCDCNN_ERROR_NONE) {
    word(SCDCNN_REG_STATUS) |= SCDCNN_STATUS_DONE;
  } else {
    raise(error);
    word(SCDCNN_REG_ERROR_COMMAND) = command;
  }
  changed_.notify(sc_core::SC_ZERO_TIME);
}

void RegisterFile::raise(scdcnn_error error) {
  word(SCDCNN_REG_STATUS) |= SCDCNN_STATUS_ERROR;
  word(SCDCNN_REG_ERROR_CODE) = error;
}

void RegisterFile::apply_reset() {
  std::fill(&word(SCDCNN_REG_CONTROL), words_.data() + words_.size(), 0);
  started_ = false;
  cancelled_ = true;
  reset_event_.notify();
  changed_.notify(sc_core::SC_ZERO_TIME);
}

void RegisterFile::follow_reset_input() {
  if (reset.read()) apply_reset();
}

void RegisterFile::drive_interrupt() {
  const bool level = (word(SCDCNN_REG_STATUS) & word(SCDCNN_REG_IRQ_ENABLE)) != 0;
  if (level != interrupt.read()) {
    context_.monitor.tell(
        [&](Observer& observer) { observer.interrupt(context_.clock.now(), level); });
  }
  interrupt.write(level);
}

}  // namespace scdcnn
