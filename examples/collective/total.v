// Each endpoint of ../collective.toml adds its number to a sum on tree 0, and prints the total.
//
//     flitsmith gen examples/collective.toml -o build && cd build
//     iverilog -f files.f ../examples/collective/total.v && vvp a.out
`timescale 1ns / 1ps
module total;
    reg clk = 0, rst = 1;
    always #5 clk = !clk;
    initial #20 rst = 0;
    initial #1000 $finish;

    genvar i;
    for (i = 0; i < 4; i = i + 1) begin : at
        wire [31:0] mine = 10 + i;
        wire [31:0] sum;
        wire [5:0] status;
        wire ready, done;
        reg sent = 0;
        wire valid = !rst && !sent;

        always @(posedge clk) begin
            if (valid && ready) sent <= 1;
            if (!rst && done) $display("endpoint %0d: sum %0d, status %0d", i, sum, status);
        end
    end

    // One word of operation 2, `sum`, on type 0, `i32`. The other streams stay idle.
    `define MEMBER(i) \
        .s_coll_``i``_0_tdata(at[i].mine), .s_coll_``i``_0_tlast(1'b1), \
        .s_coll_``i``_0_tvalid(at[i].valid), .s_coll_``i``_0_tready(at[i].ready), \
        .s_coll_``i``_0_op(4'd2), .s_coll_``i``_0_datatype(3'd0), .s_coll_``i``_0_passive(1'b0), \
        .m_coll_``i``_0_tdata(at[i].sum), .m_coll_``i``_0_status(at[i].status), \
        .m_coll_``i``_0_tvalid(at[i].done), .m_coll_``i``_0_tready(1'b1), \
        .s_coll_``i``_1_tvalid(1'b0), .m_coll_``i``_1_tready(1'b1), \
        .s_axis_``i``_tvalid(1'b0), .m_axis_``i``_tready(1'b1)

    reduce4 fabric (.clk(clk), .rst(rst), `MEMBER(0), `MEMBER(1), `MEMBER(2), `MEMBER(3));
endmodule
