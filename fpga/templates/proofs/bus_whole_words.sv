// The guard of the management registers obeys AXI4 on both sides, and passes on only whole words.
module bench (input clk);
    `RESET
    `FROM_BUS(0, 32)
    `TO_BUS(0, 32)
    `DUT dut (PORTS);
    assign {from_b_id, from_r_id, to_aw_id, to_ar_id, to_aw_len, to_ar_len} = 0;

    always @* begin
        assume (!from_aw_len && !from_ar_len);
        assert (rst || !to_w_valid || &to_w_strb);
    end

    covers #(2) goals (clk, {!rst && from_b_valid && !to_b_valid, !rst && to_b_valid});
endmodule
