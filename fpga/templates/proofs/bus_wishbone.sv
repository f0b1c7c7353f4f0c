// A stage between Wishbone and AXI4 obeys the rules of both. With FROM its manager speaks Wishbone,
// and otherwise its subordinate does. With PIPELINED that bus has `stall`.
module bench (input clk);
    `RESET
`ifdef FROM
    localparam M = 1;
    `TO_BUS(0, 8)
    `FREE cyc, stb, we, sel;
    `FREE [11:0] adr;
    `FREE [7:0] dat_w;
    wire ack, err, own_stall;
    wire from_cyc = cyc, from_stb = stb, from_we = we, from_sel = sel, from_ack, from_err, from_stall;
    wire [11:0] from_adr = adr;
    wire [7:0] from_dat_w = dat_w, from_dat_r;
    assign {ack, err, own_stall, to_aw_len, to_ar_len, to_aw_id, to_ar_id} = {from_ack, from_err, from_stall, 4'd0};
    always @* if (!rst) assert (to_reads == 0 || to_writes == 0);
`else
    localparam M = 0;
    `FROM_BUS(0, 8)
    `FREE ack, err, own_stall;
    `FREE [7:0] to_dat_r;
    wire to_cyc, to_stb, to_we, to_sel, to_ack = ack, to_err = err, to_stall = own_stall;
    wire [11:0] to_adr;
    wire [7:0] to_dat_w;
    wire cyc = to_cyc, stb = to_stb, we = to_we, sel = to_sel;
    wire [11:0] adr = to_adr;
    wire [7:0] dat_w = to_dat_w;
    assign {from_b_id, from_r_id} = 0;
    always @* assume (!from_aw_len && !from_ar_len);
`endif
    `DUT dut (PORTS);

    // The transfers of this bus cycle that were taken and have not ended.
    reg [2:0] open = 0;
    reg was_in_cycle = 0;
    wire ends = ack || err;
`ifdef PIPELINED
    wire is_taken = !own_stall, may_end = open != 0;
`else
    wire is_taken = ends, may_end = stb;
`endif
    always @(posedge clk) {was_in_cycle, open} <= rst || !cyc ? 4'd0 : {1'b1, open + (stb && is_taken) - ends};

    // A manager that is the bench may end its cycle at any time.
    channel #(M, 22) transfers (clk, rst, stb || (M && !cyc && was_in_cycle), is_taken || (M && !cyc), {we, sel, adr, dat_w & {8{we}}});
    always @* if (!rst) begin
        `RULE(M, cyc || !stb);
        if (!M) assert (cyc || open == 0);
        `RULE(!M, !(ack && err) && (!ends || may_end || (M && !cyc && was_in_cycle)));
    end

    covers #(3) goals (clk, {!rst && ack && we, !rst && err && !we, !rst && stb && !is_taken});
endmodule
