// A router of two ports, between sources and sinks that keep to their credits.
//   - Each flit of an arbitrary input and VC leaves by the right output, once, and in its turn.
//   - No credit is made or lost at an input, nor with SINKS at an output.
// Port 1 is an endpoint's, or with LINK a link, whose destinations are in the table ROUTES.
// An input has 2 VCs of 2 flits, or with DEEP of 3. With POOLED it has one VC, whose 2 slots are shared by a queue for
// each output.
module bench (input clk, input [1:0] sends, vc, ends, new_dest, frees, freed_vc);
    reg rst = 1;
    always @(posedge clk) rst <= 0;
    wire [1:0] valid, in_vc, dest, credit, credit_vc, out, out_vc, out_last, returned, settled;
    wire [7:0] data [0:1], out_data [0:1];
    wire [1:0] out_src, pays_watched;
    (* anyconst *) reg watched_port, watched_vc;
`ifdef LINK
    localparam LINK = 1;
`else
    localparam LINK = 0;
`endif
`ifdef POOLED
    localparam POOLED = 1;
`else
    localparam POOLED = 0;
`endif
`ifdef DEEP
    localparam FLITS = 3;
`else
    localparam FLITS = 2;
`endif
    localparam SLOTS = POOLED ? FLITS : 2 * FLITS;

    genvar p;
    for (p = 0; p < 2; p = p + 1) begin : port
        localparam IS_LINK = LINK && p == 1, HAS_VCS = !POOLED;
        // By VC: the flits that the router has not paid back, and the frame that is open. Frames
        // interleave only on a link.
        reg [2:0] owed_0 = 0, owed_1 = 0;
        reg in_frame = 0, frame_vc = 0, frame_dest = 0;
        assign in_vc[p] = HAS_VCS && (in_frame && !IS_LINK ? frame_vc : vc[p]);
`ifdef FIXED
        assign dest[p] = !IS_LINK && in_vc[p];
`else
        assign dest[p] = !IS_LINK && (in_frame ? frame_dest : new_dest[p]);
`endif
        assign valid[p] = !rst && sends[p] && (in_vc[p] ? owed_1 : owed_0) < FLITS;
        wire [1:0] paid = {HAS_VCS && credit_vc[p], !(HAS_VCS && credit_vc[p])} & {2{credit[p] && !rst}};
        assign pays_watched[p] = paid[watched_vc];
        // A flit's data is its `last`, its destination, its VC and its number in its queue.
        reg count_0 = 0, count_1 = 0;
        wire queue = HAS_VCS ? in_vc[p] : dest[p];
        wire number = queue ? count_1 : count_0;
        assign data[p] = {ends[p], dest[p], in_vc[p], number};

        // By VC: the flits in the sink.
        reg [3:0] held_0 = 0, held_1 = 0;
        wire gets = out[p] && !rst, gets_1 = IS_LINK && out_vc[p], frees_1 = IS_LINK && freed_vc[p];
        assign returned[p] = frees[p] && (frees_1 ? held_1 : held_0) != 0;

        always @(posedge clk) begin
            if (valid[p]) {in_frame, frame_vc, frame_dest} <= {!ends[p], in_vc[p], dest[p]};
            count_0 <= count_0 + (valid[p] && !queue);
            count_1 <= count_1 + (valid[p] && queue);
            owed_0 <= owed_0 + (valid[p] && !in_vc[p]) - paid[0];
            owed_1 <= owed_1 + (valid[p] && in_vc[p]) - paid[1];
            held_0 <= held_0 + (gets && !gets_1) - (returned[p] && !frees_1);
            held_1 <= held_1 + (gets && gets_1) - (returned[p] && frees_1);
        end
        always @* if (!rst) assert (!(paid[0] && owed_0 == 0) && !(paid[1] && owed_1 == 0));
`ifdef SINKS
        always @* if (!rst) begin
            assert (IS_LINK ? held_0 <= 2 && held_1 <= 2 : held_0 <= 8);
            assert (!settled[p] || (held_0 == 0 && held_1 == 0));
            assert (settled[p] || held_0 != 0 || held_1 != 0 || out[p] || credit != 0);
        end
`endif
    end

    // Each credit that goes back is for a flit that is on an output a cycle later.
    reg [1:0] credits_before = 0;
    always @(posedge clk) credits_before <= rst ? 0 : credit;
    always @* if (!rst) assert (^credits_before == ^out && |credits_before == |out);

    reg expected_0 = 0, expected_1 = 0;
    reg is_due = 0;
    wire to_port = out[1] && out_src[1] == watched_port;
    wire queue = POOLED ? to_port : watched_vc;
    wire number = queue ? expected_1 : expected_0;
    always @(posedge clk) begin
        is_due <= pays_watched[watched_port];
        expected_0 <= expected_0 + (is_due && !queue);
        expected_1 <= expected_1 + (is_due && queue);
    end
    always @* if (is_due) begin
        assert (out[to_port] && out_src[to_port] == watched_port);
        assert (out_data[to_port] == {out_last[to_port], to_port, watched_vc, number});
    end
    covers #(4) goals (clk, {
        port[0].owed_0 + port[0].owed_1 == SLOTS, port[1].owed_0 + port[1].owed_1 == SLOTS, !rst && &out,
        is_due && number && watched_port && queue
    });

    `DUT dut (
        .clk(clk), .rst(rst), .turns_0(2'b11), .settled(settled),
`ifdef LINK
        .turns_1(2'b01), .routes_0(`ROUTES), .rx_0_flit_src(1'b0), .rx_1_flit_src(1'b1),
        .tx_1_flit_vc(out_vc[1]), .tx_1_credit_vc(freed_vc[1]),
`else
        .turns_1(2'b11),
`endif
`ifndef POOLED
        .rx_0_flit_vc(in_vc[0]), .rx_0_credit_vc(credit_vc[0]),
        .rx_1_flit_vc(in_vc[1]), .rx_1_credit_vc(credit_vc[1]),
`endif
        .rx_0_flit_valid(valid[0]), .rx_0_flit_last(ends[0]), .rx_0_flit_dest(dest[0]),
        .rx_0_flit_keep(1'b1), .rx_0_flit_data(data[0]), .rx_0_credit_valid(credit[0]),
        .tx_0_flit_valid(out[0]), .tx_0_flit_last(out_last[0]), .tx_0_flit_data(out_data[0]),
        .tx_0_flit_src(out_src[0]), .tx_0_credit_valid(returned[0]),
        .rx_1_flit_valid(valid[1]), .rx_1_flit_last(ends[1]), .rx_1_flit_dest(dest[1]),
        .rx_1_flit_keep(1'b1), .rx_1_flit_data(data[1]), .rx_1_credit_valid(credit[1]),
        .tx_1_flit_valid(out[1]), .tx_1_flit_last(out_last[1]), .tx_1_flit_data(out_data[1]),
        .tx_1_flit_src(out_src[1]), .tx_1_credit_valid(returned[1])
    );
endmodule
