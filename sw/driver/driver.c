#include "scdcnn/driver/driver.h"

static uint32_t get(const struct scdcnn_device* device, uint32_t offset) {
  return device->read(device->context, offset);
}

static void put(const struct scdcnn_device* device, uint32_t offset, uint32_t value) {
  device->write(device->context, offset, value);
}

static void put_address(const struct scdcnn_device* device, uint32_t low, uint64_t address) {
  put(device, low, (uint32_t)address);
  put(device, low + 4, (uint32_t)(address >> 32));
}

void scdcnn_reset(const struct scdcnn_device* device) {
  put(device, SCDCNN_REG_CONTROL, SCDCNN_CONTROL_RESET);
}

enum scdcnn_error scdcnn_check(const struct scdcnn_device* device,
                               const struct scdcnn_image_header* header) {
  if (get(device, SCDCNN_REG_ID) != SCDCNN_ID) return SCDCNN_ERROR_HARDWARE;
  if (header->magic != SCDCNN_IMAGE_MAGIC || header->format != get(device, SCDCNN_REG_FORMAT)) {
    return SCDCNN_ERROR_IMAGE;
  }
  if (header->units != get(device, SCDCNN_REG_CAP_UNITS) ||
      header->lanes != get(device, SCDCNN_REG_CAP_LANES) ||
      header->scratchpad_kib != get(device, SCDCNN_REG_CAP_SCRATCHPAD)) {
    return SCDCNN_ERROR_HARDWARE;
  }
  return SCDCNN_ERROR_NONE;
}

enum scdcnn_error scdcnn_start(const struct scdcnn_device* device, const struct scdcnn_job* job) {
  if (get(device, SCDCNN_REG_STATUS) & SCDCNN_STATUS_BUSY) return SCDCNN_ERROR_BUSY;
  put_address(device, SCDCNN_REG_PROGRAM_LO, job->program);
  put_address(device, SCDCNN_REG_INPUT_LO, job->input);
  put_address(device, SCDCNN_REG_OUTPUT_LO, job->output);
  put_address(device, SCDCNN_REG_WORK_LO, job->work);
  put(device, SCDCNN_REG_IMAGE_COUNT, job->images);
  put(device, SCDCNN_REG_IMAGE_INDEX, job->first_image);
  put(device, SCDCNN_REG_PASS_INDEX, job->pass);
  put(device, SCDCNN_REG_IRQ_ENABLE, SCDCNN_IRQ_ENABLE_DONE | SCDCNN_IRQ_ENABLE_ERROR);
  put(device, SCDCNN_REG_CONTROL, SCDCNN_CONTROL_START);
  return SCDCNN_ERROR_NONE;
}

enum scdcnn_error scdcnn_wait(const struct scdcnn_device* device) {
  uint32_t seen = 0;
  uint32_t status = SCDCNN_STATUS_BUSY;
  /* A stray write sets the error bit while the job runs on, and goes on using its memory. */
  while (status & SCDCNN_STATUS_BUSY) {
    status = get(device, SCDCNN_REG_STATUS);
    seen |= status;
    if (status == SCDCNN_STATUS_BUSY) {
      device->await_interrupt(device->context);
    } else {
      put(device, SCDCNN_REG_STATUS, status);
    }
  }
  if (seen & SCDCNN_STATUS_ERROR) return (enum scdcnn_error)get(device, SCDCNN_REG_ERROR_CODE);
  return seen & SCDCNN_STATUS_DONE ? SCDCNN_ERROR_NONE : SCDCNN_ERROR_NO_JOB;
}

uint64_t scdcnn_counter(const struct scdcnn_device* device, enum scdcnn_register low) {
  const uint64_t high = get(device, low + 4);
  return high << 32 | get(device, low);
}

uint64_t scdcnn_cycles(const struct scdcnn_device* device) {
  return scdcnn_counter(device, SCDCNN_REG_CYCLES_LO);
}

const char* scdcnn_error_text(enum scdcnn_error error) {
  switch (error) {
#define SCDCNN_X(name, code, description) \
  case SCDCNN_ERROR_##name: return description;
    SCDCNN_ERRORS(SCDCNN_X)
#undef SCDCNN_X
  }
  return "unknown error";
}

void scdcnn_encode(const struct scdcnn_tensor* tensor, const float* numbers, uint64_t count,
                   uint8_t* codes) {
  const float highest = (float)((1U << (tensor->bits - tensor->is_signed)) - 1);
  const float lowest = tensor->is_signed ? -highest : 0;
  const float per_step = 1 / tensor->step;
  const int wide = tensor->bits > 8;
  for (uint64_t index = 0; index < count; ++index) {
    float steps = numbers[index] * per_step;
    steps = steps > lowest ? steps : lowest;
    steps = steps < highest ? steps : highest;
    const uint32_t code = (uint32_t)(int32_t)(steps + (steps < 0 ? -0.5F : 0.5F));
    *codes++ = (uint8_t)code;
    if (wide) *codes++ = (uint8_t)(code >> 8);
  }
}

static int32_t code_at(const struct scdcnn_tensor* tensor, const uint8_t* codes, uint64_t index) {
  const int wide = tensor->bits > 8;
  const int32_t sign_bit = tensor->is_signed ? (wide ? 0x8000 : 0x80) : 0;
  const int32_t code = wide ? codes[2 * index] | codes[2 * index + 1] << 8 : codes[index];
  return (code ^ sign_bit) - sign_bit;
}

void scdcnn_decode(const struct scdcnn_tensor* tensor, const uint8_t* codes, uint64_t count,
                   float* numbers) {
  for (uint64_t index = 0; index < count; ++index) {
    numbers[index] = (float)code_at(tensor, codes, index) * tensor->step;
  }
}

uint32_t scdcnn_predict(const struct scdcnn_tensor* tensor, const uint8_t* codes,
                        const uint32_t* order) {
  const uint32_t classes = (uint32_t)scdcnn_tensor_elements(tensor);
  uint32_t best = 0;
  int32_t best_code = INT32_MIN;
  for (uint32_t index = 0; index < classes; ++index) {
    const int32_t code = code_at(tensor, codes, order ? order[index] : index);
    if (code > best_code) {
      best = index;
      best_code = code;
    }
  }
  return best;
}
