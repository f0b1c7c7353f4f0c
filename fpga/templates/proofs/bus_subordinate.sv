// A subordinate's interface obeys AXI4, whatever the frames hold and however long a legal subordinate
// takes. Each request gets the right number of replies, in its turn, even if the subordinate is dead.
module bench (input clk, sent_ready, received_valid, received_last, input [1:0] received_peer, input [7:0] word);
    `RESET
    `TO_BUS(0, 32)
    wire sent_valid, sent_last, received_ready;
    wire [1:0] sent_peer;
    wire [3:0] sent_keep, received_keep = word[7:4];
    wire [31:0] sent_data, received_data = word;
    `DUT dut (PORTS);
    channel #(1, 11) requests (clk, rst, received_valid, received_ready, {received_last, received_peer, word});

    reg in_frame = 0, beat = 0;
    wire takes = !rst && received_valid && received_ready, begins = takes && !in_frame;
    wire sends = !rst && sent_valid && sent_ready, is_write = sent_keep[0], len;
    wire [1:0] reader, writer, reads, writes;
    under_way #(3) readers (clk, rst, begins && !word[1], sends && !is_write && beat == len, {received_peer, word[2]}, {reader, len}, reads);
    under_way #(2) writers (clk, rst, begins && word[1], sends && is_write, received_peer, writer, writes);
    always @(posedge clk) begin
        if (takes) in_frame <= !received_last;
        if (sends && !is_write) beat <= beat != len;
    end

    always @* if (!rst) begin
        assume (in_frame || !word[0]);
        assert (!sent_valid || (is_write ? writes != 0 && sent_peer == writer : reads != 0 && sent_peer == reader));
    end

    wire is_made_up = sends && !(is_write ? to_b_valid : to_r_valid);
    reg has_died = 0;
    always @(posedge clk) has_died <= has_died || is_made_up;
    covers #(2) goals (clk, {sends && writes == 2, has_died && sends && !is_write && sent_keep[2:1] == 0});
endmodule
