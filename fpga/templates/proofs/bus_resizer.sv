// A stage between two AXI4 buses obeys the rules on both, whatever a legal manager and a legal
// subordinate do. FROM and TO are their widths.
module bench (input clk);
    `RESET
    `FROM_BUS(1, `FROM)
    `TO_BUS(1, `TO)
    `DUT dut (PORTS);

    always @* begin
        assume (8 << from_aw_size <= `FROM && 8 << from_ar_size <= `FROM && from_aw_size < 3 && from_ar_size < 3);
        assume (from_aw_addr[11:3] == 0 && from_ar_addr[11:3] == 0);
        assume ({from_aw_lock, from_aw_cache, from_aw_prot, from_ar_lock, from_ar_cache, from_ar_prot} == 0);
    end

    covers #(2) goals (clk, {!rst && from_r_valid && from_r_last && from_reads == 2, !rst && from_b_valid});
endmodule
