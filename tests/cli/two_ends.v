// Joins two routers that were generated apart, and prints their links' states.
`timescale 1ns / 1ps

module two_ends;
    reg clk = 0, rst = 1;
    wire [255:0] there, back;
    always #5 clk = !clk;

    a left (.clk(clk), .rst(rst), .s_axis_0_tvalid(1'b0), .r0_p1_frame_out(there), .r0_p1_frame_in(back));
    b right (.clk(clk), .rst(rst), .s_axis_1_tvalid(1'b0), .r1_p1_frame_out(back), .r1_p1_frame_in(there));

    initial begin
        #20 rst = 0;
        #2000 $display("%0d %0d", left.r0.link_end_0.layer.control.phase,
            right.r1.link_end_0.layer.control.phase);
        $finish;
    end
endmodule
