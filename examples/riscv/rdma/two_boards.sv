// The same system on two boards, each with one node and one router.
`include "endpoints.svh"

module west #(parameter BIT_CYCLES = 434) (
    input clk, rst,
    output uart_tx,
    output [3:0] r0_p1_tx,
    input [3:0] r0_p1_rx
);
    `NODE(0, uart_tx)
    cores_west fabric (.r0_p1_up(), .*);
endmodule

module east #(parameter BIT_CYCLES = 434) (input clk, rst, output [3:0] r1_p1_tx, input [3:0] r1_p1_rx);
    `NODE(1, )
    cores_east fabric (.r1_p1_up(), .*);
endmodule
