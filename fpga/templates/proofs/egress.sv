// An endpoint's output obeys AXI4-Stream: no beat after reset, and one that is not taken stays as it
// is. Its flits come out in order, if the router keeps to its 8 credits.
module bench (input clk, input sends, input last, input ready);
    reg rst = 1;
    always @(posedge clk) rst <= 0;
    wire credit, valid, out_last, out_keep, out_id;
    wire [7:0] data;
    reg [3:0] owed = 0;
    reg sent = 0, expected = 0;
    wire arrives = !rst && sends && owed < 8;
    `DUT dut (
        .clk(clk), .rst(rst), .rx_flit_valid(arrives), .rx_flit_last(last), .rx_flit_src(last),
        .rx_flit_keep(1'b1), .rx_flit_data({8{sent}}), .rx_credit_valid(credit), .m_axis_0_tvalid(valid),
        .m_axis_0_tready(ready), .m_axis_0_tlast(out_last), .m_axis_0_tkeep(out_keep),
        .m_axis_0_tid(out_id), .m_axis_0_tdata(data)
    );

    wire [10:0] beat = {out_last, out_keep, out_id, data};
    reg [10:0] waiting_beat;
    reg is_waiting = 0, was_reset = 0;
    always @(posedge clk) begin
        {was_reset, is_waiting, waiting_beat} <= {rst, !rst && valid && !ready, beat};
        owed <= owed + arrives - (credit && !rst);
        sent <= sent ^ arrives;
        expected <= expected ^ (!rst && valid && ready);
    end

    always @* if (!rst) begin
        assert (!(was_reset && valid));
        assert (!is_waiting || (valid && beat == waiting_beat));
        assert (!valid || data[0] == expected);
    end
endmodule
