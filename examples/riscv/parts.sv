// The memory and the UART of the example.

// An AXI4-Lite memory of 8 KiB that starts with the program in it.
module memory (
    input clk, rst,
    input [31:0] awaddr, wdata, araddr,
    input [3:0] wstrb,
    input awvalid, wvalid, bready, arvalid, rready,
    output reg awready, bvalid, rvalid,
    output arready,
    output reg [31:0] rdata
);
    reg [31:0] words[0:2047];
    initial $readmemh("program.hex", words);
    assign arready = !rvalid;

    always @(posedge clk) begin
        awready <= !rst && awvalid && wvalid && !awready && !bvalid;
        bvalid <= !rst && (awready || (bvalid && !bready));
        rvalid <= !rst && (rvalid ? !rready : arvalid);
        if (arready) rdata <= words[araddr[12:2]];
        for (integer k = 0; k < 4; k++)
            if (awready && wstrb[k]) words[awaddr[12:2]][8*k+:8] <= wdata[8*k+:8];
    end
endmodule

// A Wishbone register that sends what is written to it. A write waits until the line is free.
module uart #(parameter BIT_CYCLES = 434) (
    input clk, rst, stb, we,
    input [7:0] letter,
    output reg ack,
    output tx
);
    reg [9:0] bits;
    reg [3:0] left;
    reg [15:0] cycles;
    assign tx = left == 0 || bits[0];

    always @(posedge clk) begin
        ack <= !rst && stb && !ack && left == 0;
        cycles <= cycles + 1;
        if (rst) left <= 0;
        else if (ack && we) {bits, left, cycles} <= {1'b1, letter, 1'b0, 4'd10, 16'd1};
        else if (left != 0 && cycles == BIT_CYCLES) {bits, left, cycles} <= {bits >> 1, left - 4'd1, 16'd1};
    end
endmodule
