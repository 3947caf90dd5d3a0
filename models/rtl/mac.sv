// The binary baseline: fixed-point multipliers, their adder tree, and what follows it. An sc_delay
// holds the operands.

// Weights are signed, and inputs are if `signed_inputs` says so. The sum takes 1 clock. LANES is a
// multiple of 4.
module sc_mac_lanes #(parameter BITS = 8, LANES = 64, W = 2 * BITS + $clog2(LANES) + 1) (
  input clk, input signed_inputs, input [BITS*LANES-1:0] inputs, input [BITS*LANES-1:0] weights,
  output signed [W-1:0] sum
);
  // A partial product's negative bits are inverted, which adds this to each product and saves
  // extending their signs.
  localparam EXCESS = (1 << BITS) * ((1 << BITS - 1) - 1) + ((1 << BITS) - 1) * (1 << BITS - 1);
  localparam G = 2 * BITS + 3;
  reg [LANES/4*G-1:0] groups, held;
  reg [G-1:0] group;
  reg [BITS:0] row;
  reg [W-1:0] tree;
  always @* begin
    for (integer g = 0; g < LANES / 4; g++) begin
      group = 0;
      for (integer i = 4 * g; i < 4 * g + 4; i++) begin
        for (integer j = 0; j < BITS; j++) begin
          row = {signed_inputs && inputs[BITS*i+BITS-1], inputs[BITS*i +: BITS]} &
                {BITS+1{weights[BITS*i+j]}};
          row = j < BITS - 1 ? {!row[BITS], row[BITS-1:0]} : {row[BITS], ~row[BITS-1:0]};
          group = group + (row << j);
        end
      end
      groups[G*g +: G] = group;
    end
  end
  always @(posedge clk) held <= groups;
  always @* begin
    tree = -LANES * EXCESS;
    for (integer g = 0; g < LANES / 4; g++) tree = tree + held[G*g +: G];
  end
  assign sum = tree;
endmodule

// Adds the `partial` sum of the gang, which comes a clock after `count`. It takes CLOCKS clocks.
module sc_mac_output #(parameter W = 23, CLOCKS = 6) (
  input clk, input [W-1:0] count, input [W-1:0] partial, output [W-1:0] sum
);
  reg [W-1:0] counted;
  always @(posedge clk) counted <= count;
  sc_delay #(W, CLOCKS - 1) pipeline (clk, counted + partial, sum);
endmodule

// Adds a pass's sum to what the count buffer holds of the `earlier` ones.
module sc_mac_counter #(parameter W = 23) (
  input clk, input signed [W-1:0] x, input signed [31:0] earlier, output reg signed [31:0] total
);
  always @(posedge clk) total <= earlier + x;
endmodule
