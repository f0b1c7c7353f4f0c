// Runs the self-test of the fabric `f` at full load, and prints what its four checkers have found.
`timescale 1ns / 1ps
module tb;
    reg clk = 0, rst = 1, misordered = 0, damaged = 0;
    always #5 clk = !clk;

    f_core dut (.clk(clk), .rst(rst), .uart_rx(1'b1), .bit_cycles(1'b1), .dark(4'd0));

    always @(posedge clk) if (!rst) begin
        misordered <= misordered | dut.self_test.tester_0.frames.misordered | dut.self_test.tester_1.frames.misordered
            | dut.self_test.tester_2.frames.misordered | dut.self_test.tester_3.frames.misordered;
        damaged <= damaged | dut.self_test.tester_0.frames.damaged;
    end

    initial begin
        #51 rst = 0;
        #12000 $display("misordered %b, damaged %b", misordered, damaged);
        $finish;
    end
endmodule
