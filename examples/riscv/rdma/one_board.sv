// Both nodes on one board.
`include "endpoints.svh"

module soc #(parameter BIT_CYCLES = 434) (input clk, rst, output uart_tx);
    `NODE(0, uart_tx)
    `NODE(1, )
    cores fabric (.*);
endmodule
