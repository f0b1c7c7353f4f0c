// Four nodes on the ring of boards in ring.toml. Each board has a link at ports 1 and 2 of its router.
`include "endpoints.svh"

`define BOARD(name, n) \
module name #(parameter BIT_CYCLES = 434) ( \
    input clk, rst, \
    output uart_tx, \
    output [3:0] r``n``_p1_tx, r``n``_p2_tx, \
    input [3:0] r``n``_p1_rx, r``n``_p2_rx \
); \
    `NODE(n, uart_tx) \
    cores_``name fabric (.r``n``_p1_up(), .r``n``_p2_up(), .*); \
endmodule

`BOARD(north, 0)
`BOARD(east, 1)
`BOARD(south, 2)
`BOARD(west, 3)
