/* The register map, shared by the model, the driver and the reference page. Registers are 32 bits
 * wide and little-endian, at offsets from the accelerator's base address. */
#ifndef SCDCNN_REGISTERS_H
#define SCDCNN_REGISTERS_H

/* X(name, offset, access, description). RO is read-only, RW is locked while a job runs, and the
 * writes of CONTROL, STATUS and IRQ_ENABLE act at any time. */
#define SCDCNN_REGISTERS(X)                                                                        \
  X(ID, 0x00, RO, "0x4e4e4353, which is \"SCNN\".")                                                \
  X(FORMAT, 0x04, RO, "The format version of the program images that this accelerator runs.")      \
  X(CAP_UNITS, 0x08, RO, "Capability: `array.units`.")                                             \
  X(CAP_LANES, 0x0c, RO, "Capability: `array.lanes`.")                                             \
  X(CAP_SCRATCHPAD, 0x10, RO, "Capability: `scratchpad.kib`.")                                     \
  X(CAP_ADDRESS_BITS, 0x14, RO, "Capability: `bus.address_bits`.")                                 \
  X(CONTROL, 0x20, WO,                                                                             \
    "Bit 0 starts a job. Bit 1 resets the accelerator, as the reset input does.")                  \
  X(STATUS, 0x24, W1C, "Bit 0: busy. Bit 1: done. Bit 2: error. Writing 1 clears done or error.")  \
  X(IRQ_ENABLE, 0x28, MASK, "The interrupt is high while a bit is set both here and in STATUS.")   \
  X(ERROR_CODE, 0x2c, RO, "Why the error bit was last set.")                                       \
  X(ERROR_COMMAND, 0x30, RO, "The index of the command at which a job last failed.")               \
  X(PROGRAM_LO, 0x40, RW, "The bus address of the program image.")                                 \
  X(PROGRAM_HI, 0x44, RW, "Its upper 32 bits.")                                                    \
  X(INPUT_LO, 0x48, RW, "The bus address of the input tensors, one image after another.")          \
  X(INPUT_HI, 0x4c, RW, "Its upper 32 bits.")                                                      \
  X(OUTPUT_LO, 0x50, RW, "The bus address of the output tensors.")                                 \
  X(OUTPUT_HI, 0x54, RW, "Its upper 32 bits.")                                                     \
  X(WORK_LO, 0x58, RW, "The bus address of the work area, for tensors between layers.")            \
  X(WORK_HI, 0x5c, RW, "Its upper 32 bits.")                                                       \
  X(IMAGE_COUNT, 0x60, RW, "The images in the job: from 1 to the program's batch size.")           \
  X(IMAGE_INDEX, 0x64, RW, "The first image's place in its data set. It seeds activity sampling.") \
  X(PASS_INDEX, 0x68, RW, "The pass over these images. With IMAGE_INDEX, it chooses the masks.")   \
  X(CYCLES_LO, 0x70, RO, "The clock cycles that the last job took.")                               \
  X(CYCLES_HI, 0x74, RO, "Its upper 32 bits.")

/* X(name, code, description) */
#define SCDCNN_ERRORS(X)                                                                        \
  X(NONE, 0, "no error")                                                                        \
  X(BUSY, 1, "a job was started, or its registers were written, while one was running")         \
  X(BUS, 2, "the bus answered a DMA request with an error, or an address does not fit the bus") \
  X(IMAGE, 3, "the program image has the wrong magic number or format version")                 \
  X(HARDWARE, 4, "the program image was compiled for other hardware")                           \
  X(IMAGE_COUNT, 5, "IMAGE_COUNT is 0 or above the program's batch size")                       \
  X(COMMAND, 6, "a command has a field out of range, or reaches outside its memory")            \
  X(NO_JOB, 7, "from the driver alone: there was no job to wait for, or a reset ended it")

enum scdcnn_register {
#define SCDCNN_X(name, offset, access, description) SCDCNN_REG_##name = (offset),
  SCDCNN_REGISTERS(SCDCNN_X)
#undef SCDCNN_X
};

enum scdcnn_error {
#define SCDCNN_X(name, code, description) SCDCNN_ERROR_##name = (code),
  SCDCNN_ERRORS(SCDCNN_X)
#undef SCDCNN_X
};

#define SCDCNN_REGISTER_SPAN 0x80U
#define SCDCNN_ID 0x4e4e4353U
#define SCDCNN_CONTROL_START 0x1U
#define SCDCNN_CONTROL_RESET 0x2U
#define SCDCNN_STATUS_BUSY 0x1U
#define SCDCNN_STATUS_DONE 0x2U
#define SCDCNN_STATUS_ERROR 0x4U

#endif
