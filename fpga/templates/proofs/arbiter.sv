// An arbiter grants exactly one of its requesters, and a steady request waits for each other one at
// most once.
module bench (input clk, input [`N-1:0] request, input served);
    reg rst = 1;
    always @(posedge clk) rst <= 0;
    wire [`N-1:0] grant;
    `DUT dut (.*);

    (* anyconst *) reg [3:0] watched;
    reg [4:0] passed_over = 0;
    always @(posedge clk)
        if (rst || !(request & 1 << watched) || (served && grant == 1 << watched)) passed_over <= 0;
        else passed_over <= passed_over + served;

    always @* if (!rst) begin
        assume (watched < `N);
        assert ((grant & ~request) == 0 && (grant & (grant - 1)) == 0 && |grant == |request);
        assert (passed_over < `N);
    end
    covers #(2) goals (clk, {passed_over == `N - 1, !rst && grant == 1 << watched});
endmodule
