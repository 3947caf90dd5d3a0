// The bus and DRAM as TLM components, with initiators other than the DMA.
#include <tlm_utils/simple_initiator_socket.h>

#include <random>

#include "harness.hpp"
#include "scdcnn/accelerator/burst_pool.hpp"
#include "scdcnn/accelerator/process.hpp"

namespace scdcnn::test {
namespace {

constexpr std::uint64_t kMapped = 4096;

/// An approximately timed initiator that reads and writes 256 bytes of its own in each of two
/// memories, and now and then an address that nothing holds.
struct Traffic : sc_core::sc_module, tlm::tlm_mm_interface {
  using Time = sc_core::sc_time;
  struct Access : Payload {
    using Payload::Payload;
    std::vector<std::uint8_t> data;
    std::vector<std::uint8_t> expected;
    bool mapped = true;
  };

  Traffic(const sc_core::sc_module_name& name, unsigned number, std::string& responses)
      : sc_module(name), index(number), order(responses), random(number) {
    socket.register_nb_transport_bw(this, &Traffic::backward);
    SCDCNN_HAS_PROCESS(Traffic);
    SC_METHOD(send);
    sensitive << may_send;
    SC_METHOD(end_response);
    sensitive << may_end;
  }

  Time some_time() {
    return {static_cast<double>(erratic ? random() % 2 * (random() % 99) : 0), sc_core::SC_NS};
  }
  void free(Payload* /*payload*/) override { ++freed; }

  void send() {
    if (std::ssize(accesses) == requests) return;
    Access& access = accesses.emplace_back(this);
    const std::uint64_t memory = erratic ? random() % 9 / 4 : 0;
    const std::uint64_t offset = random() % 128;
    access.mapped = memory < 2;
    access.data.resize(erratic ? 1 + random() % 128 : 128);
    access.set_command(random() % 2 == 0 ? tlm::TLM_READ_COMMAND : tlm::TLM_WRITE_COMMAND);
    for (std::size_t byte = 0; access.mapped && byte < access.data.size(); ++byte) {
      std::uint8_t& stored = shadow.at(memory).at(offset + byte);
      if (access.is_write()) access.data[byte] = stored = static_cast<std::uint8_t>(random());
      access.expected.push_back(stored);
    }
    access.set_address(memory * kMapped + index * 256ULL + offset);
    access.set_data_ptr(access.data.data());
    access.set_data_length(static_cast<unsigned>(access.data.size()));
    access.set_streaming_width(access.get_data_length());
    access.acquire();
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    Time delay = some_time();
    EXPECT_EQ(socket->nb_transport_fw(access, phase, delay), tlm::TLM_ACCEPTED);
  }

  tlm::tlm_sync_enum backward(Payload& payload, tlm::tlm_phase& phase, Time& delay) {
    if (phase == tlm::END_REQ) {
      ++accepted;
      may_send.notify(some_time());
      return tlm::TLM_ACCEPTED;
    }
    const auto& access = static_cast<Access&>(payload);
    EXPECT_EQ(access.is_response_ok(), access.mapped);
    EXPECT_TRUE(!access.mapped || access.data == access.expected);
    order += static_cast<char>('a' + index);
    const auto path = random() % 3;
    if (path == 0 || stalled) {
      open = &payload;
      may_end.notify(some_time());
      return tlm::TLM_ACCEPTED;
    }
    payload.release();
    phase = tlm::END_RESP;
    delay += some_time();
    return path == 1 ? tlm::TLM_UPDATED : tlm::TLM_COMPLETED;
  }

  void end_response() {
    if (open == nullptr || stalled) return;
    tlm::tlm_phase phase = tlm::END_RESP;
    Time delay = some_time();
    socket->nb_transport_fw(*open, phase, delay);
    std::exchange(open, nullptr)->release();
  }

  tlm_utils::simple_initiator_socket<Traffic> socket{"socket"};
  unsigned index;
  std::string& order;
  std::mt19937 random;
  int requests = 0;
  bool erratic = false;
  /// It ends no response.
  bool stalled = false;
  int accepted = 0;
  int freed = 0;
  std::deque<Access> accesses;
  std::array<std::array<std::uint8_t, 256>, 2> shadow{};
  Payload* open = nullptr;
  sc_core::sc_event may_send;
  sc_core::sc_event may_end;
};

/// The second memory is larger than its mapping, and grants DMI.
class Crossbar : public testing::Test {
 protected:
  static Hardware settings(bool dmi) {
    Hardware hardware;
    hardware.memory = {.part = kIdealDram, .latency_ns = 10, .queue = 3, .dmi = dmi};
    hardware.bus.width_bytes = 8;
    return hardware;
  }

  Crossbar() {
    for (unsigned index = 0; index < 3; ++index) {
      traffic_.emplace_back(sc_core::sc_gen_unique_name("traffic"), index, order_)
          .socket.bind(links_.to(bus_.initiators));
    }
    host_.socket.bind(links_.to(bus_.initiators));
    host_.interrupt.bind(interrupt_);
    bus_.map(links_.to(first_.socket), 0, kMapped);
    bus_.map(links_.to(second_.socket), kMapped, kMapped);
  }
  void settle() {
    host_.execute([] {});
  }

  std::string order_;
  std::deque<Traffic> traffic_;
  sc_core::sc_signal<bool> interrupt_;
  platform::Host host_{"host", 0};
  platform::Bus bus_{"bus", settings(false)};
  platform::Dram first_{"first", settings(false), kMapped};
  platform::Dram second_{"second", settings(true), 2 * kMapped};
  platform::Links links_{ProtocolMonitor::make};
};

TEST_F(Crossbar, CarriesErraticTrafficAndReleasesEveryPayload) {
  for (Traffic& traffic : traffic_) {
    traffic.requests = 1000;
    traffic.erratic = true;
  }
  settle();
  for (const Traffic& traffic : traffic_) EXPECT_EQ(traffic.freed, 1000);
}

TEST_F(Crossbar, GrantsInTurn) {
  for (Traffic& traffic : traffic_) traffic.requests = 4;
  settle();
  EXPECT_THAT(order_, testing::AnyOf("abcabcabcabc", "bcabcabcabca", "cabcabcabcab"));
  // 12 bursts of 16 beats, and then 4 cycles of latency.
  EXPECT_EQ(Clock(500).now(), 12 * 16 + 4);
}

TEST_F(Crossbar, AStalledInitiatorFillsTheQueuesAndIsPushedBack) {
  Traffic& traffic = traffic_[0];
  traffic.requests = 50;
  traffic.stalled = true;
  settle();
  // A response at each of two hops, DRAM's queue, a request at its door, and the bus's registers.
  EXPECT_EQ(traffic.accepted, 2 + 3 + 1 + 5);
  traffic.stalled = false;
  traffic.may_end.notify(sc_core::SC_ZERO_TIME);
  settle();
  EXPECT_EQ(traffic.freed, 50);
}

TEST_F(Crossbar, AddsItsTimeToTheIncomingDelay) {
  host_.execute([&] {
    std::array<std::uint8_t, 16> data{};
    Payload payload;
    payload.set_read();
    payload.set_data_ptr(data.data());
    payload.set_data_length(16);
    payload.set_streaming_width(16);
    sc_core::sc_time delay(101, sc_core::SC_NS);
    host_.socket->b_transport(payload, delay);
    // The next edge, the bus, one cycle on the channel, and the controller.
    EXPECT_EQ(delay, sc_core::sc_time(102 + 8 + 2 + 10, sc_core::SC_NS));
  });
}

TEST_F(Crossbar, HonoursByteEnablesAndRefusesStreamingAndOverruns) {
  host_.execute([&] {
    constexpr auto kWrite = tlm::TLM_WRITE_COMMAND;
    std::array<unsigned char, 2> every_other = {TLM_BYTE_DISABLED, TLM_BYTE_ENABLED};
    EXPECT_EQ(access(host_, kWrite, 0, 0x11223344,
                     [&](Payload& payload) {
                       payload.set_byte_enable_ptr(every_other.data());
                       payload.set_byte_enable_length(2);
                     }),
              tlm::TLM_OK_RESPONSE);
    EXPECT_EQ(access(host_, kWrite, 0, 1, [](Payload& payload) { payload.set_streaming_width(2); }),
              tlm::TLM_BURST_ERROR_RESPONSE);
    EXPECT_EQ(access(host_, tlm::TLM_IGNORE_COMMAND, 0, 1), tlm::TLM_OK_RESPONSE);
    EXPECT_EQ(access(host_, kWrite, 2 * kMapped - 4, 1), tlm::TLM_OK_RESPONSE);
    EXPECT_EQ(access(host_, kWrite, 2 * kMapped - 3, 1), tlm::TLM_ADDRESS_ERROR_RESPONSE);
    std::array<std::uint8_t, 4> stored{};
    host_.read(0, stored);
    EXPECT_THAT(stored, testing::ElementsAre(0, 0x33, 0, 0x11));
  });
}

TEST_F(Crossbar, ClipsDmiAndDebugAccessesToTheMapping) {
  host_.execute([&] {
    Payload payload;
    tlm::tlm_dmi region;
    for (const std::uint64_t refused : {std::uint64_t{8}, 2 * kMapped}) {
      payload.set_address(refused);
      EXPECT_FALSE(host_.socket->get_direct_mem_ptr(payload, region));
    }
    payload.set_address(kMapped + 8);
    ASSERT_TRUE(host_.socket->get_direct_mem_ptr(payload, region));
    EXPECT_EQ(region.get_start_address(), kMapped);
    EXPECT_EQ(region.get_end_address(), 2 * kMapped - 1);
    region.get_dmi_ptr()[kMapped - 1] = 7;

    std::array<std::uint8_t, 4> data{};
    payload.set_read();
    payload.set_data_ptr(data.data());
    payload.set_data_length(4);
    for (const auto& [address, moved] :
         {std::pair(2 * kMapped - 2, 2), {2 * kMapped, 0}, {~std::uint64_t{0}, 0}}) {
      payload.set_address(address);
      EXPECT_EQ(host_.socket->transport_dbg(payload), moved);
    }
    EXPECT_THAT(data, testing::ElementsAre(0, 7, 0, 0));
    EXPECT_EQ(second_.statistics().busy_cycles, 0);
  });
}

TEST(RegisterSocket, TakesNonBlockingAccessesAtTheirTimeAndRefusesDmi) {
  const Hardware hardware;
  sc_core::sc_signal<bool> reset;
  sc_core::sc_signal<bool> interrupt;
  platform::System kernel("kernel", hardware, 1);
  Accelerator accelerator("accelerator", hardware);
  struct Processor : sc_core::sc_module {
    explicit Processor(const sc_core::sc_module_name& name) : sc_module(name) {
      socket.register_nb_transport_bw(this, &Processor::backward);
    }
    tlm::tlm_sync_enum backward(Payload& /*payload*/, tlm::tlm_phase& phase,
                                sc_core::sc_time& delay) {
      if (phase != tlm::BEGIN_RESP) return tlm::TLM_ACCEPTED;
      answered = sc_core::sc_time_stamp() + delay;
      return tlm::TLM_COMPLETED;
    }
    tlm_utils::simple_initiator_socket<Processor> socket{"socket"};
    sc_core::sc_time answered;
  } processor("processor");
  platform::Dram dram("dram", hardware, 1);
  platform::Links links(ProtocolMonitor::make);
  processor.socket.bind(links.to(accelerator.registers));
  accelerator.memory.bind(links.to(dram.socket));
  accelerator.reset.bind(reset);
  accelerator.interrupt.bind(interrupt);

  BurstPool pool;
  Payload& payload = pool.take();
  std::uint32_t id = 0;
  payload.set_read();
  payload.set_address(SCDCNN_REG_ID);
  payload.set_data_ptr(reinterpret_cast<unsigned char*>(&id));
  payload.set_data_length(4);
  payload.set_streaming_width(4);
  kernel.host.execute([&] {
    tlm::tlm_dmi region;
    EXPECT_FALSE(processor.socket->get_direct_mem_ptr(payload, region));
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    sc_core::sc_time delay(100, sc_core::SC_NS);
    processor.socket->nb_transport_fw(payload, phase, delay);
  });
  EXPECT_EQ(id, SCDCNN_ID);
  EXPECT_EQ(processor.answered, sc_core::sc_time(102, sc_core::SC_NS));
}

}  // namespace
}  // namespace scdcnn::test
