// The output of a width converter or a frame store obeys AXI4-Stream, whatever its input does.
module bench (
    input clk, from_valid, from_last, from_peer, to_ready,
    input [`FROM-1:0] from_keep,
    input [8*`FROM-1:0] from_data
);
    reg rst = 1;
    always @(posedge clk) rst <= 0;
    wire from_ready, to_valid, to_last, to_peer, oversize;
    wire [`TO-1:0] to_keep;
    wire [8*`TO-1:0] to_data;
    `DUT dut (.*);

    wire [9*`TO+1:0] beat = {to_last, to_peer, to_keep, to_data};
    reg [9*`TO+1:0] waiting_beat;
    reg is_waiting = 0, was_reset = 0;
    always @(posedge clk) {was_reset, is_waiting, waiting_beat} <= {rst, !rst && to_valid && !to_ready, beat};

    always @* if (!rst) begin
        assert (!(was_reset && to_valid));
        assert (!is_waiting || (to_valid && beat == waiting_beat));
    end
endmodule
