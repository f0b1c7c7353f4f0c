
// The clock leaves as one more lane, so that its edges are those of the data.
wire [4*LANES+3:0] words = {sent, 4'b0101};
wire tx_edges, rx_edges;
`ifdef SYNTHESIS
ECLKSYNCB tx_gate (.ECLKI(clk), .STOP(stop), .ECLKO(tx_edges));
ECLKSYNCB rx_gate (.ECLKI(rx[0]), .STOP(stop), .ECLKO(rx_edges));
CLKDIVF #(.DIV("2.0")) tx_divider (.CLKI(tx_edges), .RST(reset), .ALIGNWD(1'b0), .CDIVX(tx_clk));
CLKDIVF #(.DIV("2.0")) rx_divider (.CLKI(rx_edges), .RST(reset), .ALIGNWD(1'b0), .CDIVX(rx_clk));
generate for (k = 0; k <= LANES; k = k + 1) begin : outputs
    ODDRX2F gear (
        .SCLK(tx_clk), .ECLK(tx_edges), .RST(reset), .Q(tx[k]),
        .D0(words[4*k]), .D1(words[4*k+1]), .D2(words[4*k+2]), .D3(words[4*k+3]));
end endgenerate
generate for (k = 0; k < LANES; k = k + 1) begin : inputs
    IDDRX2F gear (
        .SCLK(rx_clk), .ECLK(rx_edges), .RST(reset), .ALIGNWD(1'b0), .D(late[k]),
        .Q0(received[4*k]), .Q1(received[4*k+1]), .Q2(received[4*k+2]), .Q3(received[4*k+3]));
end endgenerate
`else
reg [1:0] tx_stopped = 0, rx_stopped = 0;
reg tx_half = 0, rx_half = 0;
always @(negedge clk) tx_stopped <= {tx_stopped[0], stop};
always @(negedge rx[0]) rx_stopped <= {rx_stopped[0], stop};
assign tx_edges = clk && !tx_stopped[1];
assign rx_edges = rx[0] && !rx_stopped[1];
always @(posedge tx_edges or posedge reset) tx_half <= !reset && !tx_half;
always @(posedge rx_edges or posedge reset) rx_half <= !reset && !rx_half;
assign tx_clk = tx_half;
assign rx_clk = rx_half;

wire [LANES:0] while_high, while_low;
assign tx = tx_edges ? while_high : while_low;
generate for (k = 0; k <= LANES; k = k + 1) begin : outputs
    reg [3:0] taken = 0, staged = 0, unsent = 0;
    reg first = 0, second = 0;
    always @(posedge tx_clk) taken <= words[4*k+:4];
    always @(posedge tx_edges) begin
        if (tx_half) {unsent, staged} <= {staged, taken};
        else unsent <= unsent >> 2;
        second <= unsent[1];
    end
    always @(negedge tx_edges) first <= unsent[0];
    assign {while_low[k], while_high[k]} = {second, first};
end endgenerate
generate for (k = 0; k < LANES; k = k + 1) begin : inputs
    reg first = 0, second = 0;
    reg [3:0] gathered = 0, staged = 0, word = 0;
    always @(posedge rx_edges) begin
        {gathered, first} <= {second, first, gathered[3:2], late[k]};
        if (rx_half) staged <= gathered;
    end
    always @(negedge rx_edges) second <= late[k];
    always @(posedge rx_clk) word <= staged;
    assign received[4*k+:4] = word;
end endgenerate
`endif
