// A small virtual platform: a processor, the accelerator and DRAM on a bus. It classifies the
// images that `scdcnn compile --inputs N` wrote, and leaves trace.vcd and power.csv in the current
// folder.
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include <scdcnn/driver/driver.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <fstream>
#include <iostream>
#include <scdcnn/accelerator/accelerator.hpp>
#include <scdcnn/common/input_error.hpp>
#include <scdcnn/platform/bus.hpp>
#include <scdcnn/platform/dram.hpp>
#include <scdcnn/platform/workload.hpp>
#include <scdcnn/traces/power_trace.hpp>
#include <scdcnn/traces/vcd_trace.hpp>
#include <systemc>

namespace {

using scdcnn::platform::Workload;

constexpr std::uint64_t kRegisters = 0x1000'0000;
constexpr std::uint64_t kMemory = 0x4000'0000;
constexpr std::uint64_t kMemoryBytes = 0x4000'0000;

void require(scdcnn_error error) {
  if (error != SCDCNN_ERROR_NONE) SC_REPORT_ERROR("example", scdcnn_error_text(error));
}

/// Stands in for your processor model. Its software is `classify`.
class Processor : public sc_core::sc_module {
 public:
  tlm_utils::simple_initiator_socket<Processor> socket{"socket"};
  sc_core::sc_in<bool> interrupt{"interrupt"};

  Processor(const sc_core::sc_module_name& name, const Workload& workload) : sc_module(name) {
    sc_core::sc_spawn([this, &workload] { classify(workload); });
  }

 private:
  void classify(const Workload& workload) {
    const scdcnn_image_header& header = workload.header;
    const std::uint64_t input_bytes = scdcnn_tensor_bytes(&header.input);
    std::vector<std::uint8_t> output(scdcnn_tensor_bytes(&header.output));
    const auto after = [](std::uint64_t end) { return scdcnn::round_up<std::uint64_t>(end, 4096); };
    scdcnn_job job{};
    job.program = kMemory;
    job.input = after(job.program + header.image_bytes);
    job.output = after(job.input + input_bytes);
    job.work = after(job.output + output.size());
    job.images = 1;

    const scdcnn_device device{this, read_register, write_register, await_interrupt};
    scdcnn_reset(&device);
    require(scdcnn_check(&device, &header));
    write(job.program, workload.program.data(), header.image_bytes);
    for (; job.first_image < workload.inputs_header.images; ++job.first_image) {
      write(job.input, workload.codes(job.first_image), input_bytes);
      require(scdcnn_start(&device, &job));
      require(scdcnn_wait(&device));
      access(tlm::TLM_READ_COMMAND, job.output, output.data(), output.size());
      std::cout << "image " << job.first_image << ": class "
                << scdcnn_predict(&header.output, output.data(), workload.order()) << ", "
                << scdcnn_cycles(&device) << " cycles\n";
    }
  }

  // The driver reaches the accelerator through these three.
  static std::uint32_t read_register(void* self, std::uint32_t offset) {
    std::uint32_t value = 0;
    static_cast<Processor*>(self)->access(tlm::TLM_READ_COMMAND, kRegisters + offset, &value, 4);
    return value;
  }
  static void write_register(void* self, std::uint32_t offset, std::uint32_t value) {
    static_cast<Processor*>(self)->write(kRegisters + offset, &value, 4);
  }
  static void await_interrupt(void* self) {
    const sc_core::sc_in<bool>& line = static_cast<Processor*>(self)->interrupt;
    if (!line.read()) sc_core::wait(line.posedge_event());
  }

  void write(std::uint64_t address, const void* data, std::uint64_t bytes) {
    access(tlm::TLM_WRITE_COMMAND, address, const_cast<void*>(data), bytes);
  }
  void access(tlm::tlm_command command, std::uint64_t address, void* data, std::uint64_t bytes) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(static_cast<unsigned char*>(data));
    payload.set_data_length(static_cast<unsigned>(bytes));
    payload.set_streaming_width(static_cast<unsigned>(bytes));
    sc_core::sc_time delay;
    socket->b_transport(payload, delay);
    wait(delay);
    if (payload.is_response_error()) {
      SC_REPORT_ERROR("example", payload.get_response_string().c_str());
    }
  }
};

void simulate(const Workload& workload) {
  const scdcnn::Hardware hardware = workload.hardware();
  Processor processor("processor", workload);
  scdcnn::Accelerator accelerator("accelerator", hardware);
  scdcnn::platform::Bus bus("bus", hardware);
  scdcnn::platform::Dram dram("dram", hardware, kMemoryBytes);
  sc_core::sc_signal<bool> reset("reset");
  sc_core::sc_signal<bool> interrupt("interrupt");

  processor.socket.bind(bus.initiators);
  accelerator.memory.bind(bus.initiators);
  bus.map(accelerator.registers, kRegisters, SCDCNN_REGISTER_SPAN);
  bus.map(dram.socket, kMemory, kMemoryBytes);
  accelerator.reset.bind(reset);
  accelerator.interrupt.bind(interrupt);
  processor.interrupt.bind(interrupt);

  std::ofstream vcd_file("trace.vcd");
  std::ofstream power_file("power.csv");
  const scdcnn::Technology technology = scdcnn::default_technology();
  const scdcnn::Silicon silicon = measure_silicon(hardware, workload.commands, technology);
  scdcnn::traces::VcdTrace vcd(vcd_file, hardware);
  scdcnn::traces::PowerTrace power(power_file, hardware, technology, silicon, /*step=*/1000);
  accelerator.attach(vcd);
  accelerator.attach(power);

  sc_core::sc_start();
  vcd.finish();
  power.finish();
  if (!vcd_file.flush() || !power_file.flush()) SC_REPORT_ERROR("example", "cannot write traces");
}

}  // namespace

int sc_main(int argc, char* argv[]) {
  try {
    simulate(Workload(argc > 1 ? argv[1] : "scdcnn-out"));
    return 0;
  } catch (const scdcnn::InputError& error) {
    std::cerr << "example: " << error.what() << '\n';
    return 2;
  }
}
