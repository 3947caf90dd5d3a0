// The small parts that the circuits are made of.
//
// In every file, a vector of several elements has element 0 in its lowest bits, and `start` is high
// on the clock before a stream's first bit. That may be the last clock of the stream before.

// Synthesis gives it a gated clock.
module sc_register #(parameter W = 1) (
  input clk, input enable, input [W-1:0] d, output reg [W-1:0] q
);
  always @(posedge clk) if (enable) q <= d;
endmodule

// Synthesis takes the library's own cell, if it has one.
module sc_full_adder (input a, input b, input c, output sum, output carry);
  assign sum = a ^ b ^ c;
  assign carry = a & b | c & (a ^ b);
endmodule

module sc_delay #(parameter W = 1, CLOCKS = 1) (input clk, input [W-1:0] d, output [W-1:0] q);
  if (CLOCKS == 0) begin : none
    assign q = d;
  end else begin : some
    reg [W*CLOCKS-1:0] line;
    always @(posedge clk) line <= {line, d};
    assign q = line[W*CLOCKS-1 -: W];
  end
endmodule

// A parallel counter. Each column is a queue: an adder takes three bits from its front, puts their
// sum at its back, and puts their carry in the next column.
module sc_count_ones #(parameter N = 4) (input [N-1:0] bits, output [$clog2(N+1)-1:0] count);
  localparam COLUMNS = $clog2(N + 1);
  wire queue [0:(COLUMNS+1)*2*N-1] /* verilator split_var */;
  for (genvar i = 0; i < N; i++) assign queue[i] = bits[i];
  for (genvar column = 0; column < COLUMNS; column++) begin : columns
    localparam HEIGHT = N >> column, AT = 2 * N * column;
    for (genvar i = 0; i < HEIGHT / 2; i++) begin : adders
      sc_full_adder adder (
        .a(queue[AT+3*i]), .b(queue[AT+3*i+1]), .c(2 * i + 2 < HEIGHT ? queue[AT+3*i+2] : 1'b0),
        .sum(queue[AT+HEIGHT+i]), .carry(queue[AT+2*N+i]));
    end
    assign count[column] = queue[AT+HEIGHT+HEIGHT/2-1];
  end
endmodule

// Divides by 2^by, and rounds halves away from zero.
module sc_round #(parameter W = 8) (input signed [W-1:0] x, input [5:0] by, output signed [W-1:0] y);
  wire [W-1:0] below = ~({W{1'b1}} << by), half = below ^ (below >> 1);
  wire signed [W:0] nudged = x + $signed({1'b0, x < 0 ? below >> 1 : half});
  assign y = nudged >>> by;
endmodule

// To a value: 24 bits, with the same bound on both sides.
module sc_saturate #(parameter W = 25) (input signed [W-1:0] x, output signed [23:0] y);
  wire fits = x[W-1] ? &x[W-1:23] && |x[22:0] : ~|x[W-1:23];
  assign y = fits ? x[23:0] : x[W-1] ? 24'h800001 : 24'h7fffff;
endmodule

// The bits that it takes to write x.
module sc_width_of #(parameter W = 8) (input [W-1:0] x, output reg [5:0] width);
  wire [W:0] reaches;
  for (genvar i = 0; i <= W; i++) assign reaches[i] = |(x >> i);
  always @* begin
    width = 0;
    for (integer i = 0; i < W; i++) width = width | (reaches[i] && !reaches[i+1] ? i + 1 : 0);
  end
endmodule

// A value's magnitude, kept below the top of the range.
module sc_magnitude (input signed [23:0] value, output [14:0] magnitude);
  wire [23:0] whole = value < 0 ? -value : value;
  assign magnitude = |whole[23:15] ? 15'h7fff : whole[14:0];
endmodule
