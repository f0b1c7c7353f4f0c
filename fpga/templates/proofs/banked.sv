// A router of two endpoints, whose inputs have a bank for each output and credits for 2 flits.
//   - Each flit of an arbitrary input leaves by the right output, once, and in its turn.
//   - A credit goes back only for a flit that has left, and none is kept for long.
module bench (input clk, input [1:0] sends, ends, new_dest, frees);
    reg rst = 1;
    always @(posedge clk) rst <= 0;
    wire [1:0] valid, dest, credit, out, out_last, out_src, returned, sent_to, got_at;
    wire [7:0] data [0:1], out_data [0:1];
    (* anyconst *) reg watched;

    genvar p;
    for (p = 0; p < 2; p = p + 1) begin : port
        // As a source: the flits that the router has not paid back, and the frame that is open. A flit's data
        // is its `last`, its destination, and its number among those for there.
        reg [1:0] owed = 0, count = 0;
        reg in_frame = 0, frame_dest = 0;
        assign dest[p] = in_frame ? frame_dest : new_dest[p];
        assign valid[p] = !rst && sends[p] && owed < 2;
        assign data[p] = {ends[p], dest[p], count[dest[p]]};

        // As a sink: the flits that it holds, and those of the watched input that are on their way to it.
        reg [3:0] held = 0;
        reg [1:0] coming = 0;
        reg turn = 0;
        assign returned[p] = frees[p] && held != 0;
        assign sent_to[p] = valid[watched] && dest[watched] == p;
        assign got_at[p] = !rst && out[p] && out_src[p] == watched;

        always @(posedge clk) begin
            if (valid[p]) {in_frame, frame_dest, count} <= {!ends[p], dest[p], count ^ {dest[p], !dest[p]}};
            owed <= owed + valid[p] - (credit[p] && !rst);
            held <= held + (out[p] && !rst) - returned[p];
            coming <= coming + sent_to[p] - got_at[p];
            turn <= turn ^ got_at[p];
        end
        always @* if (got_at[p]) assert (coming != 0 && out_data[p] == {out_last[p], p == 1, turn});
    end

    // The flits that have left, and whose credits have not.
    reg [1:0] unpaid = 0;
    wire [2:0] due = unpaid + got_at[0] + got_at[1];
    always @(posedge clk) unpaid <= rst ? 0 : due - credit[watched];
    always @* if (!rst) assert (credit[watched] == (due != 0));
    covers #(3) goals (clk, {port[0].owed == 2 && port[1].owed == 2, &got_at, unpaid != 0});

    `DUT dut (
        .clk(clk), .rst(rst), .turns_0(2'b11), .turns_1(2'b11),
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
