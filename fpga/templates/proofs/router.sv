// A router of two ports with 2 VCs of 2 flits, between sources and sinks that keep to their credits.
// With ORDER: each buffer gives out its flits in order, so none is overwritten.
// Without: no credit is made or lost at an input, nor with SINKS at an output.
// With FIXED, each VC has a destination of its own.
module bench (
    input clk,
    input [1:0] sends, vc, ends, frees,
    input [1:0] new_dest
);
    reg rst = 1;
    always @(posedge clk) rst <= 0;
    wire [1:0] valid, dest, credit, credit_vc, out, src, returned, settled;
    wire [7:0] data [0:1], out_data [0:1];

    genvar p;
    for (p = 0; p < 2; p = p + 1) begin : port
        // By VC: the flits that the router has not paid back, and their count so far.
        reg [1:0] owed_0 = 0, owed_1 = 0, count_0 = 0, count_1 = 0;
        reg in_frame = 0, frame_vc = 0, frame_dest = 0;
        wire own_vc = in_frame ? frame_vc : vc[p];
        assign valid[p] = !rst && sends[p] && (own_vc ? owed_1 : owed_0) < 2;
`ifdef FIXED
        assign dest[p] = own_vc;
`else
        assign dest[p] = in_frame ? frame_dest : new_dest[p];
`endif
        assign data[p] = {own_vc, own_vc ? count_1 : count_0};
        wire [1:0] paid = {credit_vc[p], !credit_vc[p]} & {2{credit[p] && !rst}};
        wire [1:0] spent = {own_vc, !own_vc} & {2{valid[p]}};
        // The flits in the sink.
        reg [3:0] held = 0;
        assign returned[p] = frees[p] && held != 0;

        always @(posedge clk) begin
            if (valid[p]) {in_frame, frame_vc, frame_dest} <= {!ends[p], own_vc, dest[p]};
            owed_0 <= owed_0 + spent[0] - paid[0];
            owed_1 <= owed_1 + spent[1] - paid[1];
            count_0 <= count_0 + spent[0];
            count_1 <= count_1 + spent[1];
            held <= held + (out[p] && !rst) - returned[p];
        end
`ifndef ORDER
        always @* if (!rst) assert (!(paid[0] && owed_0 == 0) && !(paid[1] && owed_1 == 0));
`endif
`ifdef SINKS
        always @* if (!rst) begin
            assert (held <= 8 && (!settled[p] || held == 0));
            assert (settled[p] || held != 0 || out[p] || credit != 0);
        end
`endif
    end

`ifdef ORDER
    // A flit is on its output a cycle after its credit. This follows VC 0 of port 0.
    reg [1:0] expected = 0;
    reg is_due = 0;
    always @(posedge clk) begin
        is_due <= port[0].paid[0];
        expected <= expected + is_due;
    end
    always @* if (is_due) assert ((out[0] && !src[0] && out_data[0] == expected) || (out[1] && !src[1] && out_data[1] == expected));
`else
    // Each credit that goes back is for a flit that goes on.
    reg [1:0] credits_before = 0;
    always @(posedge clk) credits_before <= rst ? 0 : credit;
    always @* if (!rst) assert (^credits_before == ^out && |credits_before == |out);
`endif

    `DUT dut (
        .clk(clk), .rst(rst), .turns_0(2'b11), .turns_1(2'b11), .settled(settled),
        .rx_0_flit_valid(valid[0]), .rx_0_flit_vc(data[0][2]), .rx_0_flit_last(ends[0]),
        .rx_0_flit_dest(dest[0]), .rx_0_flit_keep(1'b1), .rx_0_flit_data(data[0]),
        .rx_0_credit_valid(credit[0]), .rx_0_credit_vc(credit_vc[0]), .tx_0_credit_valid(returned[0]),
        .tx_0_flit_valid(out[0]), .tx_0_flit_src(src[0]), .tx_0_flit_data(out_data[0]),
        .rx_1_flit_valid(valid[1]), .rx_1_flit_vc(data[1][2]), .rx_1_flit_last(ends[1]),
        .rx_1_flit_dest(dest[1]), .rx_1_flit_keep(1'b1), .rx_1_flit_data(data[1]),
        .rx_1_credit_valid(credit[1]), .rx_1_credit_vc(credit_vc[1]), .tx_1_credit_valid(returned[1]),
        .tx_1_flit_valid(out[1]), .tx_1_flit_src(src[1]), .tx_1_flit_data(out_data[1])
    );
endmodule
