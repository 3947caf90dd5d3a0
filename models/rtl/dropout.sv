// The dropout mask circuits, in which a 1 keeps a neuron. A neuron is dropped when its 16-bit number
// is below `ratio`. The sources shift 16 times a clock.

// A mask is whole when `ready` is high: WIDTH + 1 clocks after `start`, and then every WIDTH clocks.
module sc_serial_mask #(parameter WIDTH = 64) (
  input clk, input start, input [15:0] seeds, input [15:0] ratio, output reg [WIDTH-1:0] mask,
  output reg ready
);
  wire [15:0] number;
  wire drop;
  reg [$clog2(WIDTH)-1:0] made;
  sc_lfsr #(.STEPS(16)) source (clk, start, seeds, number, );
  sc_comparators #(16, 1) comparator (number, {1'b0, ratio}, drop);
  always @(posedge clk) begin
    mask <= {!drop, mask[WIDTH-1:1]};
    made <= start || made == WIDTH - 1 ? 0 : made + 1;
    ready <= !start && made == WIDTH - 1;
  end
endmodule

// The first mask comes 2 clocks after `start`, and then one on each clock.
module sc_parallel_mask #(parameter WIDTH = 64) (
  input clk, input start, input [16*WIDTH-1:0] seeds, input [15:0] ratio, output reg [WIDTH-1:0] mask
);
  wire [16*WIDTH-1:0] numbers;
  wire [WIDTH-1:0] drop;
  for (genvar i = 0; i < WIDTH; i++) begin : bits
    sc_lfsr #(.STEPS(16)) source (clk, start, seeds[16*i +: 16], numbers[16*i +: 16], );
  end
  sc_comparators #(16, WIDTH) comparators (numbers, {WIDTH{1'b0, ratio}}, drop);
  always @(posedge clk) mask <= ~drop;
endmodule

// ROTATION 0: by STEP. 1: by 1, 2, 3 and so on. 2: the stored mask by a random distance. The first
// mask comes a clock after `start`, and then one on each clock.
module sc_rotating_mask #(parameter WIDTH = 64, ROTATION = 0, STEP = 1) (
  input clk, input start, input [WIDTH-1:0] stored, input [15:0] seeds, output [WIDTH-1:0] mask
);
  localparam R = $clog2(WIDTH);
  reg [WIDTH-1:0] held, turned;
  reg [R-1:0] count;
  wire [15:0] number;
  wire [R+15:0] drawn = number * WIDTH;
  wire [R-1:0] distance = ROTATION == 0 ? STEP % WIDTH : ROTATION == 1 ? count : drawn[16 +: R];
  sc_lfsr #(.STEPS(16)) source (clk, start, seeds, number, );
  always @* begin
    turned = held;
    for (integer i = 0; i < R; i++) begin
      if (distance[i]) turned = turned << (1 << i) | turned >> WIDTH - (1 << i);
    end
  end
  always @(posedge clk) begin
    held <= start ? stored : ROTATION == 2 ? held : turned;
    count <= start ? 1 : count == WIDTH - 1 ? 0 : count + 1;
  end
  assign mask = ROTATION == 2 ? turned : held;
endmodule

module sc_dropout_gate (input keep, input [23:0] x, output [23:0] y);
  assign y = x & {24{keep}};
endmodule
