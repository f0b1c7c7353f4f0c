
// The clock leaves as one more lane, so that its edges are those of the data.
wire [2*LANES+1:0] words = {sent, 2'b01};
assign tx_clk = clk;
assign rx_clk = rx[0];
`ifdef SYNTHESIS
generate for (k = 0; k <= LANES; k = k + 1) begin : outputs
    ODDRX1F gear (.SCLK(clk), .RST(1'b0), .D0(words[2*k]), .D1(words[2*k+1]), .Q(tx[k]));
end endgenerate
generate for (k = 0; k < LANES; k = k + 1) begin : inputs
    IDDRX1F gear (
        .SCLK(rx_clk), .RST(1'b0), .D(late[k]), .Q0(received[2*k]), .Q1(received[2*k+1]));
end endgenerate
`else
wire [LANES:0] while_high, while_low;
assign tx = clk ? while_high : while_low;
generate for (k = 0; k <= LANES; k = k + 1) begin : outputs
    reg [1:0] taken = 0, staged = 0;
    reg first = 0, second = 0;
    always @(posedge clk) {second, staged, taken} <= {staged[1], taken, words[2*k+:2]};
    always @(negedge clk) first <= staged[0];
    assign {while_low[k], while_high[k]} = {second, first};
end endgenerate
generate for (k = 0; k < LANES; k = k + 1) begin : inputs
    reg first = 0, second = 0;
    reg [1:0] word = 0;
    always @(posedge rx_clk) {word, first} <= {second, first, late[k]};
    always @(negedge rx_clk) second <= late[k];
    assign received[2*k+:2] = word;
end endgenerate
`endif
