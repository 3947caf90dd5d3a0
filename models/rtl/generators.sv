// Number sources, comparators and the levels that they hold. A stream's bit is 1 when the number on
// that clock is below the level.

// The two Sobol dimensions, which the whole array shares.
module sc_sobol #(parameter BITS = 10) (
  input clk, input start,
  output reg [BITS-1:0] index, output reg [BITS-1:0] input_point, output reg [BITS-1:0] weight_point
);
  reg [BITS-1:0] direction;
  always @(posedge clk) index <= start ? 0 : index + 1;
  always @* begin
    direction = 1 << BITS - 1;
    weight_point = 0;
    for (integer i = 0; i < BITS; i++) begin
      input_point[BITS-1-i] = index[i];
      weight_point = weight_point ^ direction & {BITS{index[i]}};
      direction = direction ^ direction >> 1;
    end
  end
endmodule

module sc_sobol_sources #(parameter BITS = 10, LANES = 1) (
  input clk, input start, input [LANES*BITS-1:0] seeds, input [BITS-1:0] point,
  output [LANES*BITS-1:0] numbers
);
  wire [LANES*BITS-1:0] constants;
  sc_register #(LANES * BITS) held (clk, start, seeds, constants);
  assign numbers = constants ^ {LANES{point}};
endmodule

// A Fibonacci LFSR that shifts STEPS times a clock.
module sc_lfsr #(parameter WIDTH = 16, TAPS = 'hd008, STEPS = 1) (
  input clk, input start, input [WIDTH-1:0] seed, output reg [WIDTH-1:0] state,
  output reg [WIDTH-1:0] following
);
  always @* begin
    following = state;
    for (integer i = 0; i < STEPS; i++) following = {following, ^(following & TAPS)};
  end
  always @(posedge clk) state <= start ? seed : following;
endmodule

module sc_lfsr_sources #(parameter BITS = 10, WIDTH = 10, TAPS = 'h240, LANES = 1) (
  input clk, input start, input [LANES*WIDTH-1:0] seeds, output [LANES*BITS-1:0] numbers
);
  for (genvar i = 0; i < LANES; i++) begin : lanes
    wire [WIDTH-1:0] state;
    sc_lfsr #(WIDTH, TAPS) lfsr (clk, start, seeds[i*WIDTH +: WIDTH], state, );
    assign numbers[i*BITS +: BITS] = {state, {BITS{1'b0}}} >> WIDTH;
  end
endmodule

// Steers all the multiplexers of a layer.
module sc_selector #(parameter CHOICES = 4) (
  input clk, input start, input [15:0] seed, output [$clog2(CHOICES)-1:0] choice
);
  wire [15:0] number;
  sc_lfsr lfsr (clk, start, seed, , number);
  assign choice = number * CHOICES >> 16;
endmodule

// `load` takes the levels of the next pass while this one runs.
module sc_level_registers #(parameter W = 11, LANES = 1) (
  input clk, input load, input start, input [LANES*W-1:0] next, output [LANES*W-1:0] levels
);
  wire [LANES*W-1:0] waiting;
  sc_register #(LANES * W) back (clk, load, next, waiting);
  sc_register #(LANES * W) front (clk, start, waiting, levels);
endmodule

// A level has one bit more than a number, so that a stream can be all ones.
module sc_comparators #(parameter BITS = 10, LANES = 1) (
  input [LANES*BITS-1:0] numbers, input [LANES*(BITS+1)-1:0] levels, output reg [LANES-1:0] streams
);
  reg below;
  always @* for (integer lane = 0; lane < LANES; lane++) begin
    // A plain chain is smaller than what synthesis makes of `<`.
    below = 0;
    for (integer i = 0; i < BITS; i++) begin
      below = below & (~numbers[lane*BITS+i] | levels[lane*(BITS+1)+i]) |
              ~numbers[lane*BITS+i] & levels[lane*(BITS+1)+i];
    end
    streams[lane] = below | levels[lane*(BITS+1)+BITS];
  end
endmodule

// The generators of one role, for LANES lanes. LFSR_WIDTH is 0 for Sobol numbers. Each of `next` is
// a level with a sign above it if SIGNS is 1.
module sc_generators #(
  parameter BITS = 10, LANES = 1, LFSR_WIDTH = 0, TAPS = 0, SIGNS = 0,
  parameter SEED_BITS = LFSR_WIDTH != 0 ? LFSR_WIDTH : BITS, W = BITS + 1 + SIGNS
) (
  input clk, input load, input start, input [LANES*W-1:0] next, input [LANES*SEED_BITS-1:0] seeds,
  input [BITS-1:0] point, output [LANES-1:0] streams, output [LANES-1:0] negative,
  output [LANES-1:0] halfway
);
  wire [LANES*W-1:0] held;
  wire [LANES*(BITS+1)-1:0] levels;
  wire [LANES*BITS-1:0] numbers;
  sc_level_registers #(W, LANES) registers (clk, load, start, next, held);
  for (genvar i = 0; i < LANES; i++) begin : lanes
    assign levels[i*(BITS+1) +: BITS+1] = held[i*W +: BITS+1];
    assign negative[i] = SIGNS != 0 && held[i*W+W-1];
    assign halfway[i] = held[i*W +: BITS+1] == 1 << BITS - 1;
  end
  if (LFSR_WIDTH == 0) sc_sobol_sources #(BITS, LANES) sobol (clk, start, seeds, point, numbers);
  else sc_lfsr_sources #(BITS, LFSR_WIDTH, TAPS, LANES) lfsr (clk, start, seeds, numbers);
  sc_comparators #(BITS, LANES) comparators (numbers, levels, streams);
endmodule
