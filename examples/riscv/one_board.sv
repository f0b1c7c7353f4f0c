// The whole system on one board.
`include "endpoints.svh"

module soc #(parameter BIT_CYCLES = 434) (input clk, rst, output uart_tx);
    `WEST_ENDPOINTS
    `EAST_ENDPOINTS
    cores fabric (.*);
endmodule
