// Prints the line that the UART sends, and fails if none comes.
`timescale 1ns / 1ps

module bench;
    localparam BIT_CYCLES = 4;
    reg clk = 0, rst = 1;
    reg [7:0] letter = 0;
    wire uart_tx;
    always #10 clk = !clk;
    initial #205 rst = 0;
    initial #20_000_000 $fatal(1, "no line came");

`ifdef TWO_BOARDS
    // The other board's clock is 1% slower.
    reg east_clk = 0;
    always #10.1 east_clk = !east_clk;
    wire [3:0] eastward, westward;
    west #(BIT_CYCLES) west (clk, rst, uart_tx, eastward, westward);
    east east (east_clk, rst, westward, eastward);
`elsif FOUR_BOARDS
    // Each board has a clock of its own. A wire is called after the board that drives it, and the one that it goes to.
    reg east_clk = 0, south_clk = 0, west_clk = 0;
    always #10.002 east_clk = !east_clk;
    always #9.5 south_clk = !south_clk;
    always #11.4 west_clk = !west_clk;
    wire [3:0] ne, en, es, se, sw, ws, wn, nw;
    north #(BIT_CYCLES) north (clk, rst, uart_tx, ne, nw, en, wn);
    east east (east_clk, rst, , en, es, ne, se);
    south south (south_clk, rst, , se, sw, es, ws);
    west west (west_clk, rst, , ws, wn, sw, nw);
`else
    soc #(BIT_CYCLES) soc (.*);
`endif

    initial begin
        @(negedge rst);
        while (letter != "\n") begin
            @(negedge uart_tx) #(10 * BIT_CYCLES);
            repeat (8) #(20 * BIT_CYCLES) letter = {uart_tx, letter[7:1]};
            $write("%c", letter);
        end
        $display("That took %0d cycles.", $time / 20);
        $finish;
    end
endmodule
