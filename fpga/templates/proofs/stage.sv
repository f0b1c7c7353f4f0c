// The output of a width converter, a frame store or a receive buffer obeys AXI4-Stream, whatever its
// input does. One with a queue of DEPTH beats also gives out an arbitrary beat unchanged and in its
// turn, so long as no frame has more than two beats.
module bench (
    input clk, from_valid, from_last, from_peer, to_ready,
    input [`FROM-1:0] from_keep,
    input [8*`FROM-1:0] from_data
);
    reg rst = 1;
    always @(posedge clk) rst <= 0;
    wire from_ready, to_valid, to_last, to_peer, oversize, waited;
    wire [`TO-1:0] to_keep;
    wire [8*`TO-1:0] to_data;
    `DUT dut (.*);

    wire [9*`TO+1:0] beat = {to_last, to_peer, to_keep, to_data};
    stream #(9*`TO+2) obeys (clk, rst, to_valid, to_ready, beat, waited);
`ifdef DEPTH
    (* anyconst *) reg is_legal;
    wire enters = is_legal && !rst && from_valid && from_ready, arrives;
    wire leaves = is_legal && !rst && to_valid && to_ready;
    wire [2:0] count;
    reg in_frame = 0;
    always @(posedge clk) if (enters) in_frame <= !from_last;
    always @* assume (!in_frame || from_last);
    follow #(11, 3) order (clk, enters, leaves, {from_last, from_peer, from_keep, from_data}, beat, count, arrives);
    covers #(2) goals (clk, {waited, arrives && count > `DEPTH});
`else
    covers #(3) goals (clk, {waited && to_last, waited && !to_last, !rst && from_valid && !from_ready});
`endif
endmodule
