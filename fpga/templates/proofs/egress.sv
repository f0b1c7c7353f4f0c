// An endpoint's output obeys AXI4-Stream. If the router keeps to its 8 credits, each flit comes out once
// and in its turn. Its data is its number, of which there are more than the flits that can be inside.
module bench (input clk, sends, last, ready);
    reg rst = 1;
    always @(posedge clk) rst <= 0;
    wire credit, valid, out_last, out_keep, out_id, waited;
    wire [7:0] out_data;
    reg [3:0] owed = 0, sent = 0, expected = 0;
    wire enters = !rst && sends && owed < 8;
    always @(posedge clk) begin
        owed <= owed + enters - (credit && !rst);
        sent <= sent + enters;
        expected <= expected + (!rst && valid && ready);
    end

    `DUT dut (
        .clk(clk), .rst(rst), .rx_flit_valid(enters), .rx_flit_last(last), .rx_flit_src(last),
        .rx_flit_keep(1'b1), .rx_flit_data({4'd0, sent}), .rx_credit_valid(credit), .m_axis_0_tvalid(valid),
        .m_axis_0_tready(ready), .m_axis_0_tlast(out_last), .m_axis_0_tkeep(out_keep),
        .m_axis_0_tid(out_id), .m_axis_0_tdata(out_data)
    );

    stream #(11) obeys (clk, rst, valid, ready, {out_last, out_keep, out_id, out_data}, waited);
    always @* if (!rst && valid) assert (out_data == expected && sent != expected);
    covers #(3) goals (clk, {owed == 8, waited, expected == 15});
endmodule
