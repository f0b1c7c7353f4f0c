// Follows an arbitrary word through a queue. It leaves unchanged, after those that entered before it
// and before all others, and nothing leaves that has not entered.
module follow #(parameter WIDTH = 1, COUNT_BITS = 4) (
    input clk, enters, leaves,
    input [WIDTH-1:0] entering, leaving,
    output [COUNT_BITS-1:0] count,
    output arrives
);
    (* anyconst *) reg [COUNT_BITS-1:0] followed;
    reg [COUNT_BITS-1:0] entered = 0, left = 0;
    reg [WIDTH-1:0] word = 0;
    assign count = entered - left;
    assign arrives = leaves && left == followed;

    always @(posedge clk) begin
        entered <= entered + enters;
        left <= left + leaves;
        if (enters && entered == followed) word <= entering;
    end

    always @* begin
        assert (!leaves || entered != left);
        assert (!arrives || leaving == word);
    end
endmodule

// The covers. ABC only checks assertions, so the task `cover` keeps just this one and must refute it,
// with one trace that reaches every goal.
module covers #(parameter N = 1) (input clk, input [N-1:0] goals);
    reg [N-1:0] reached = 0;
    always @(posedge clk) reached <= reached | goals;
    always @* unreached: assert (!(&reached));
endmodule

// A stream obeys AXI4-Stream: no beat after reset, and one that is not taken stays as it is.
module stream #(parameter WIDTH = 1) (input clk, rst, valid, ready, input [WIDTH-1:0] beat, output waited);
    reg [WIDTH-1:0] waiting_beat;
    reg is_waiting = 0, was_reset = 0;
    assign waited = is_waiting && ready;
    always @(posedge clk) {was_reset, is_waiting, waiting_beat} <= {rst, !rst && valid && !ready, beat};

    always @* if (!rst) begin
        assert (!(was_reset && valid));
        assert (!is_waiting || (valid && beat == waiting_beat));
    end
endmodule
