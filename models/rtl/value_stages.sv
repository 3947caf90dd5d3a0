// Pooling, activation and LRN on 24-bit values. They take one input a clock, and `last` marks a
// window's last one. Its result comes at most 3 clocks later.
//
// A table is a memory outside: a clock after `address`, `entries` has that word and the next.

module sc_exact_max (input clk, input last, input signed [23:0] x, output reg signed [23:0] y);
  reg first;
  always @(posedge clk) begin
    first <= last;
    if (first || x > y) y <= x;
  end
endmodule

// 2 clocks. For a divisor d below 2^D, `reciprocal` is 2^(24 + 2D) / d, rounded down, plus 1. That
// gives the exact quotient, with halves rounded away from zero.
module sc_exact_average #(parameter D = 3, K = 24 + 2 * D) (
  input clk, input last, input signed [23:0] x, input [K:0] reciprocal, output signed [23:0] y
);
  reg signed [23+D:0] running;
  reg summed;
  wire signed [23+D:0] sum = running + x, whole;
  wire signed [K+23:0] product = whole * $signed({1'b0, reciprocal}) + $signed({2'b01, {K-1{1'b0}}});
  always @(posedge clk) {running, summed} <= {last ? {24+D{1'b0}} : sum, last};
  sc_register #(24 + D) window (clk, last, sum, whole);
  sc_register #(24) result (clk, summed, product[K +: 24], y);
endmodule

// Bounds alone take 1 clock, and with a LEAKY slope 3. `enable` is for the last of them.
module sc_bounded_activation #(parameter LEAKY = 0) (
  input clk, input enable, input signed [23:0] x, input signed [23:0] low, input signed [23:0] high,
  input signed [16:0] slope, output signed [23:0] y
);
  wire signed [23:0] sloped;
  if (LEAKY != 0) begin : leaky
    reg signed [40:0] product;
    wire signed [40:0] rounded;
    wire signed [23:0] bounded;
    always @(posedge clk) product <= x * (x < 0 ? slope : 17'sd0) + (x < 0 ? 41'sd0 : x * 41'sd32768);
    sc_round #(41) round (product, 6'd15, rounded);
    sc_saturate #(26) bound (rounded[25:0], bounded);
    sc_delay #(24, 1) pipeline (clk, bounded, sloped);
  end else begin : plain
    assign sloped = x;
  end
  sc_register #(24) out (clk, enable, sloped < low ? low : sloped > high ? high : sloped, y);
endmodule

// Interpolates between 257 values, in 3 clocks.
module sc_table_activation (
  input clk, input signed [23:0] x, output [8:0] address, input [63:0] entries,
  output reg signed [23:0] y
);
  wire [15:0] position = x < -32768 ? 0 : x > 32767 ? 16'hffff : x[15:0] ^ 16'h8000;
  wire signed [24:0] rise = $signed(entries[55:32]) - $signed(entries[23:0]);
  reg [7:0] past;
  reg signed [23:0] below;
  reg signed [32:0] product;
  wire signed [32:0] rounded;
  assign address = position >> 8;
  sc_round #(33) round (product, 6'd8, rounded);
  always @(posedge clk) begin
    past <= position[7:0];
    below <= entries[23:0];
    product <= rise * $signed({1'b0, past});
    y <= below + rounded;
  end
endmodule

// The 8-bit LRN, in 3 clocks. `own` marks the window's own channel.
module sc_binary_lrn #(parameter SPAN = 5) (
  input clk, input last, input own, input signed [23:0] x, input [4:0] index_shift,
  input [4:0] product_shift, output [8:0] address, input [63:0] entries, output signed [23:0] y
);
  wire [14:0] magnitude;
  sc_magnitude absolute (x, magnitude);
  wire [8:0] rounded = (magnitude + 16'd64) >> 7;
  reg [7:0] code;
  reg negative, is_own, is_last, summed;
  reg [15+$clog2(SPAN):0] running;
  wire [15+$clog2(SPAN):0] sum = running + code * code, index = sum >> index_shift;
  wire [8:0] kept;
  assign address = index > 255 ? 255 : index;
  sc_register #(9) centre (clk, is_own, {negative, code}, kept);

  reg [8:0] factor;
  wire [15:0] product = factor[7:0] * entries[7:0];
  wire [17:0] halves = ({product, 1'b0} >> product_shift) + 18'd1;
  wire [8:0] result = |halves[17:9] ? 255 : halves[8:1];
  wire signed [8:0] held;
  sc_register #(9) out (clk, summed, factor[8] ? -result : result, held);
  assign y = held * 128;
  always @(posedge clk) begin
    code <= rounded[8] ? 255 : rounded;
    {negative, is_own, is_last, summed} <= {x < 0, own, last, is_last};
    running <= is_last ? 0 : sum;
    factor <= is_own ? {negative, code} : kept;
  end
endmodule
