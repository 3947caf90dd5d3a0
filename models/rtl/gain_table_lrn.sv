// The gain-table LRN: its streams, and the whole circuit. `entries` is as in value_stages.sv.

// Each lane ANDs two streams of its level, except that lane 0's
// second level is `partner`. `total` counts their ones, and is whole a clock after the last bit.
module sc_gain_streams #(parameter BITS = 10, SPAN = 5, L = BITS + 1) (
  input clk, input start, input [SPAN*L-1:0] levels, input [L-1:0] partner,
  input [BITS-1:0] input_point, input [BITS-1:0] weight_point,
  output reg [BITS+$clog2(SPAN+1)-1:0] total
);
  wire [(SPAN+1)*L-1:0] held;
  wire [SPAN*L-1:0] seconds = held >> 2 * L << L | held[L-1:0];
  wire [SPAN-1:0] a, b;
  wire [$clog2(SPAN+1)-1:0] ones;
  sc_register #((SPAN + 1) * L) registers (clk, start, {levels, partner}, held);
  sc_comparators #(BITS, SPAN) first ({SPAN{input_point}}, held[L +: SPAN*L], a);
  sc_comparators #(BITS, SPAN) second ({SPAN{weight_point}}, seconds, b);
  sc_count_ones #(SPAN) counter (a & b, ones);
  always @(posedge clk) total <= start ? 0 : total + ones;
endmodule

// `go` takes a window. Its result comes 2 * 2^BITS + 12 clocks later. Each step's registers get a
// clock only in that step.
module sc_gain_table_lrn #(parameter BITS = 10, SPAN = 5, L = BITS + 1) (
  input clk, input go, input [SPAN*24-1:0] window, output [8:0] address, input [63:0] entries,
  output signed [23:0] y
);
  localparam OWN = (SPAN - 1) / 2, T = BITS + $clog2(SPAN + 1), SUM = 26 + $clog2(SPAN + 1);
  reg [11:1] step;
  reg squaring, multiplying;
  wire [BITS-1:0] index, input_point, weight_point;
  wire start = step[2] || step[10], ends = &index;
  sc_sobol #(BITS) sobol (clk, start, index, input_point, weight_point);
  always @(posedge clk) begin
    step <= go ? 1 : {multiplying && ends, step[9:3], squaring && ends, step[1], 1'b0};
    squaring <= !go && (step[2] || squaring && !ends);
    multiplying <= !go && (step[10] || multiplying && !ends);
  end

  // Steps 1 and 2: the window is shifted up, and becomes levels.
  wire [SPAN*15-1:0] incoming, magnitudes;
  wire [SPAN*L-1:0] levels;
  wire [5:0] width;
  wire [2:0] shift;
  wire negative;
  reg [14:0] any;
  always @* begin
    any = 0;
    for (integer i = 0; i < SPAN; i++) any = any | magnitudes[15*i +: 15];
  end
  sc_register #(SPAN * 15 + 1) inputs (
    clk, go, {window[24*OWN+23], incoming}, {negative, magnitudes});
  sc_width_of #(15) widest (any, width);
  sc_register #(3) shifted (clk, step[1], width < 8 ? 3'd7 : ~width[2:0], shift);
  for (genvar i = 0; i < SPAN; i++) begin : channels
    wire [14:0] raised = magnitudes[15*i +: 15] << shift;
    sc_magnitude absolute (window[24*i +: 24], incoming[15*i +: 15]);
    assign levels[L*i +: L] = (raised + (1 << 14 - BITS)) >> 15 - BITS;
  end

  // Steps 3 to 5: the sum of squares picks two entries. It is held still until it is whole.
  wire [T-1:0] total;
  wire [T-1:0] squares = step[3] ? total : 0;
  wire [SUM-1:0] sum = (squares << 26 - BITS - 2 * shift) + 8, position;
  wire [5:0] sum_width, octave;
  sc_register #(SUM) counted (clk, step[3], sum, position);
  sc_width_of #(SUM) octaves (position, sum_width);
  sc_register #(6) placed (clk, step[4], sum_width - 6'd4, octave);
  assign address = 8 * octave - 8 + (position >> octave);

  // Steps 6 to 9: the gain lies between them.
  wire [30:0] entry = entries[31] ? 0 : entries[30:0], next = entries[63] ? 0 : entries[62:32];
  wire [SUM-5:0] inside_octave = position & ~({SUM{1'b1}} << octave), past;
  wire [30:0] below, gain;
  wire signed [31:0] rise;
  wire signed [SUM+27:0] scaled = rise * $signed({1'b0, past}), product, rounded;
  wire [5:0] found_width, gain_width;
  sc_register #(SUM + 59) looked_up (
    clk, step[6], {inside_octave, entry, {1'b0, next} - {1'b0, entry}}, {past, below, rise});
  sc_register #(SUM + 28) multiplied (clk, step[7], scaled, product);
  sc_round #(SUM + 28) round (product, octave, rounded);
  sc_register #(31) interpolated (clk, step[8], below + rounded[30:0], gain);
  sc_width_of #(31) leading (gain, found_width);
  sc_register #(6) measured (clk, step[9], found_width, gain_width);

  // Steps 10 and 11: the gain's leading bits multiply the channel, and the count is shifted back.
  wire [L:0] gain_halves = ({gain, {L{1'b0}}} >> gain_width) + 1;
  wire [SPAN*L-1:0] own = levels[L*OWN +: L];
  sc_gain_streams #(BITS, SPAN) streams (
    clk, start, step[2] ? levels : own, step[2] ? levels[L-1:0] : gain_halves[L:1], input_point,
    weight_point, total);
  wire [L+30:0] raised = (step[11] ? total[L-1:0] : 0) << gain_width;
  wire [L+30:0] halves = (raised >> BITS + 4 >> shift) + 1;
  wire [23:0] result = |halves[L+30:24] ? 24'h7fffff : halves[23:1];
  sc_register #(24) out (clk, step[11], negative ? -result : result, y);
endmodule
