// Pooling, activation and LRN on streams. A signal of W bits is a signed count, or with W = 1 a bit
// that stands for +1 or -1. Every stage takes 2 clocks.

// The place of the largest score, and of equal scores the first.
module sc_largest #(parameter W = 8, TAPS = 4, PLACE = $clog2(TAPS)) (
  input [TAPS*W-1:0] scores, output [PLACE-1:0] place
);
  reg [TAPS*W-1:0] best;
  reg [TAPS*PLACE-1:0] places;
  always @* begin
    best = scores;
    for (integer i = 0; i < TAPS; i++) places[i*PLACE +: PLACE] = i;
    for (integer step = 1; step < TAPS; step = 2 * step) begin
      for (integer i = 0; i + step < TAPS; i = i + 2 * step) begin
        if (best[(i+step)*W +: W] > best[i*W +: W]) begin
          best[i*W +: W] = best[(i+step)*W +: W];
          places[i*PLACE +: PLACE] = places[(i+step)*PLACE +: PLACE];
        end
      end
    end
  end
  assign place = places[PLACE-1:0];
endmodule

module sc_pick #(parameter W = 8, TAPS = 4) (
  input [TAPS*W-1:0] x, input [$clog2(TAPS)-1:0] place, output reg [W-1:0] y
);
  always @* begin
    y = 0;
    for (integer i = 0; i < TAPS; i++) y = y | x[i*W +: W] & {W{place == i}};
  end
endmodule

// MODE 0: previous-segment. 1: current-segment, whose `forwarded` are the inputs of 2^SUM_BITS
// clocks ago, from a buffer; for the others they are `x`. 2: each-clock. 3: leader, with 2^SUM_BITS
// clocks in the stream.
module sc_near_max #(parameter W = 9, TAPS = 4, MODE = 1, SUM_BITS = 5) (
  input clk, input start, input [TAPS*W-1:0] x, input [TAPS*W-1:0] forwarded, output [W-1:0] y
);
  localparam PLACE = $clog2(TAPS), S = MODE == 2 ? W : W + SUM_BITS;
  // With its sign inverted, a count sorts as an unsigned number.
  localparam [W-1:0] SIGN = W > 1 ? 1 << W - 1 : 0;
  wire [TAPS*S-1:0] scores;
  wire [PLACE-1:0] best, place;
  wire [W-1:0] picked;
  reg [SUM_BITS:0] clocks;
  reg first;
  wire opens = first || MODE < 2 && (clocks & (1 << SUM_BITS) - 1) == 0;
  always @(posedge clk) begin
    clocks <= start ? 0 : clocks + 1;
    first <= start;
  end

  for (genvar i = 0; i < TAPS; i++) begin : taps
    wire [W-1:0] sorted = x[i*W +: W] ^ SIGN;
    reg [S-1:0] sum;
    always @(posedge clk) sum <= (opens ? 0 : sum) + sorted;
    assign scores[i*S +: S] = MODE == 2 ? sorted : sum;
  end
  sc_largest #(S, TAPS) largest (scores, best);

  // A segment's sums are complete on the clock that opens the next one.
  reg [PLACE-1:0] winner;
  always @(posedge clk) winner <= place;
  assign place = first && (MODE == 0 || MODE == 3) ? 0 : MODE >= 2 || opens ? best : winner;
  sc_pick #(W, TAPS) pick (forwarded, place, picked);
  sc_delay #(W, 2) pipeline (clk, picked, y);
endmodule

module sc_mux_average #(parameter W = 9, TAPS = 4) (
  input clk, input [TAPS*W-1:0] x, input [$clog2(TAPS)-1:0] choice, output [W-1:0] y
);
  wire [W-1:0] picked;
  sc_pick #(W, TAPS) pick (x, choice, picked);
  sc_delay #(W, 2) pipeline (clk, picked, y);
endmodule

// A counter of up to 2^S states. It starts in the middle of the `coming` ones, and `moved` is its
// state after this clock.
module sc_state_counter #(parameter W = 9, S = 15) (
  input clk, input start, input [S:0] coming, input [S:0] states, input signed [W-1:0] step,
  output reg [S-1:0] state, output [S-1:0] moved
);
  wire signed [(S>W?S:W)+1:0] sum = $signed({1'b0, state}) + step;
  wire [S-1:0] top = states - 1;
  assign moved = sum < 0 ? 0 : $unsigned(sum) >= states ? top : sum;
  always @(posedge clk) state <= start ? coming >> 1 : moved;
endmodule

// Forces a 1 while fewer than half of its last LENGTH outputs were 1.
module sc_history #(parameter LENGTH = 32) (input clk, input start, input wanted, output y);
  reg [LENGTH-1:0] outputs;
  reg [$clog2(LENGTH+1)-1:0] ones;
  assign y = wanted || ones < (LENGTH + 1) / 2;
  always @(posedge clk) begin
    outputs <= start ? 0 : {outputs, y};
    ones <= start ? 0 : ones + y - outputs[LENGTH-1];
  end
endmodule

// Stanh (W = 1), Btanh, or with a HISTORY, SC-ReLU.
module sc_counter_activation #(parameter W = 9, S = 15, HISTORY = 0) (
  input clk, input start, input [S:0] states, input signed [W-1:0] x, output reg y
);
  wire [S-1:0] moved;
  wire signed [W:0] step = W == 1 ? (x != 0 ? 1 : -1) : x;
  reg upper, started;
  wire passed;
  wire [S:0] held;
  sc_register #(S + 1) channel (clk, start, states, held);
  sc_state_counter #(W + 1, S) counter (clk, start, states, held, step, , moved);
  if (HISTORY == 0) assign passed = upper;
  else sc_history #(HISTORY) history (clk, started, upper, passed);
  always @(posedge clk) {upper, started, y} <= {moved >= held >> 1, start, passed};
endmodule

// One channel of the SC-LRN. It makes its own `square`, and takes those of the window, which are
// +1 or -1, or 0 where not `present`. `intercept` is this clock's share, which all channels have.
module sc_divider_lrn #(parameter SPAN = 5, HISTORY = 32, W = 6) (
  input clk, input start, input x, input [SPAN-1:0] squares, input [SPAN-1:0] present,
  input signed [W-1:0] intercept, input [8:0] shaper_states, input [8:0] divider_states,
  output square, output reg y
);
  reg previous, dividend, upper, started;
  wire [$clog2(SPAN+1)-1:0] ones, neighbours;
  wire [7:0] shaped, state, moved;
  wire divisor, passed;
  assign square = x ~^ previous;
  sc_count_ones #(SPAN) counter (squares & present, ones);
  sc_count_ones #(SPAN) edges (present, neighbours);
  wire signed [W+$clog2(SPAN+1):0] step = intercept + $signed({1'b0, ones, 1'b0}) -
                                          $signed({1'b0, neighbours});
  sc_state_counter #(W + $clog2(SPAN + 1) + 1, 8) shaper (
    clk, start, shaper_states, shaper_states, step, , shaped);

  sc_history #(HISTORY) shaper_history (clk, started, upper, divisor);
  wire falls = divisor && state > divider_states >> 1;
  sc_state_counter #(3, 8) divider (
    clk, started, divider_states, divider_states,
    falls ? 3'b111 : {1'b0, dividend, 1'b0}, state, moved);
  sc_history #(HISTORY) divider_history (clk, started, moved > divider_states >> 1, passed);
  always @(posedge clk) begin
    {previous, dividend, started} <= {x && !start, x, start};
    {upper, y} <= {shaped >= shaper_states >> 1, passed};
  end
endmodule
