// A manager's interface obeys AXI4, whatever a legal manager does. It never refuses a reply and never
// pauses in a frame. It asks one subordinate at a time, and gives out replies whose data
// alternates in that order. With READS it has only reads, and without only writes: PDR does not finish both at once.
module bench (input clk, sent_ready, replies);
    `RESET
    `FEW_FROM_BUS(1, 32, `READS, !`READS, 12'hc00)
    wire sent_valid, sent_last, received_ready;
    wire [1:0] sent_peer;
    wire [3:0] sent_keep;
    wire [31:0] sent_data;
    reg [2:0] owed_beats = 0, owed_writes = 0;
    reg reply_bit = 0, taken_bit = 0;
    wire reply_is_write = !`READS;
    wire received_valid = replies && (reply_is_write ? owed_writes : owed_beats) != 0;
    wire [2:0] received_keep = reply_is_write;
    wire [31:0] received_data = reply_bit;
    `DUT dut (PORTS);

    reg in_frame = 0;
    reg [1:0] reads_at = 0, writes_at = 0;
    wire begins = !rst && sent_valid && sent_ready && !in_frame;
    wire asks_read = begins && !sent_data[1], asks_write = begins && sent_data[1];
    wire gets_beat = received_valid && !reply_is_write;
    always @(posedge clk) begin
        if (!rst && sent_valid && sent_ready) in_frame <= !sent_last;
        if (asks_read) reads_at <= sent_peer;
        if (asks_write) writes_at <= sent_peer;
        owed_beats <= owed_beats + (asks_read ? 3'd1 + sent_data[2] : 3'd0) - gets_beat;
        owed_writes <= owed_writes + asks_write - (received_valid && reply_is_write);
    end

    always @* if (!rst) begin
        assert (received_ready && (sent_valid || !in_frame));
        assert (!asks_read || owed_beats == 0 || sent_peer == reads_at);
        assert (!asks_write || owed_writes == 0 || sent_peer == writes_at);
    end

    wire is_hole = from_r_resp == 3, takes = !rst && from_r_valid && from_rready;
    always @(posedge clk) {reply_bit, taken_bit} <= {reply_bit ^ gets_beat, taken_bit ^ (takes && !is_hole)};
    always @* assert (!takes || from_r_data[0] == (taken_bit && !is_hole));
    wire answers = !rst && from_b_valid;
    covers #(2) goals (clk, `READS ? {takes && taken_bit && from_reads == 2, takes && is_hole} : {answers && from_writes == 2, answers && &from_b_resp});
endmodule
