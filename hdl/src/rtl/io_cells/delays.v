wire [LANES-1:0] late;
wire [LANES-1:0] nudges = nudge, downs = down;
genvar k;
`ifdef SYNTHESIS
generate for (k = 0; k < LANES; k = k + 1) begin : delay
    DELAYF #(.DEL_MODE("USER_DEFINED"), .DEL_VALUE(MIDDLE)) line (
        .A(rx[k+1]), .Z(late[k]), .LOADN(!centre), .MOVE(nudges[k]), .DIRECTION(downs[k]));
end endgenerate
`else
wire [7*LANES-1:0] taps;
wire unused = &taps;
generate for (k = 0; k < LANES; k = k + 1) begin : delay
    reg [6:0] tap = MIDDLE;
    reg was_high = 0;
    always @(posedge rx_clk) begin
        was_high <= nudges[k];
        if (centre) tap <= MIDDLE;
        else if (was_high && !nudges[k]) tap <= downs[k] ? tap - 1 : tap + 1;
    end
    assign taps[7*k+:7] = tap;
`ifdef VERILATOR
    assign late[k] = rx[k+1];
`else
    reg delayed = 0;
    always @(rx[k+1]) delayed <= #(0.025 * tap) rx[k+1];
    assign late[k] = delayed;
`endif
end endgenerate
`endif
