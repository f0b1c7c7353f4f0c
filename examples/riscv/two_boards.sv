// The same system on two boards, each with one router.
`include "endpoints.svh"

module west #(parameter BIT_CYCLES = 434) (
    input clk, rst,
    output uart_tx,
    output [3:0] r0_p4_tx,
    input [3:0] r0_p4_rx
);
    `WEST_ENDPOINTS
    cores_west fabric (.r0_p4_up(), .*);
endmodule

module east (input clk, rst, output [3:0] r1_p3_tx, input [3:0] r1_p3_rx);
    `EAST_ENDPOINTS
    cores_east fabric (.r1_p3_up(), .*);
endmodule
