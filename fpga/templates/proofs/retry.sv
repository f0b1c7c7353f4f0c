// A sender with 4 flits of replay and its receiver, on a link that is up. Any frame in either direction
// may fail its CRC, and then holds any bits. Each flit is delivered once and in order, and soon after
// the errors stop.
module bench (input clk, sends, forward_good, back_good, input [17:0] noise);
    reg rst = 1;
    always @(posedge clk) rst <= 0;
    wire blocked, epoch, nak, valid;
    wire [2:0] seq, ack;
    wire [13:0] payload;
    wire [7:0] data;
    reg [2:0] sent = 0, expected = 0;
    wire arrives = !rst && sends && !blocked;

    reg [17:0] forward_cable = 0;
    reg [3:0] back_cable = 0;
    always @(posedge clk) if (!rst) {forward_cable, back_cable} <= {seq, epoch, payload, ack, nak};
    wire [17:0] forward = forward_good ? forward_cable : noise;
    wire [3:0] back = back_good ? back_cable : noise[3:0];

    small_link_sender_4 sender (
        .clk(clk), .rst(rst), .is_up(1'b1), .is_down(1'b0), .dead(1'b0), .blocked(blocked),
        .flit_valid(arrives), .flit_last(1'b1), .flit_error(1'b0), .flit_dest(1'b0), .flit_src(1'b0),
        .flit_keep(1'b1), .flit_data({5'd0, sent}), .live(back_good), .ack(back[3:1]), .nak(back[0]),
        .payload(payload), .seq(seq), .epoch(epoch)
    );
    `DUT receiver (
        .clk(clk), .rst(rst), .is_down(1'b0), .live(forward_good), .seq(forward[17:15]), .epoch(forward[14]),
        .offered_valid(forward[0]), .offered_data(forward[13:6]), .ack(ack), .nak(nak),
        .tx_flit_valid(valid), .tx_flit_data(data)
    );

    reg [3:0] waited = 0;
    always @(posedge clk) if (!rst) begin
        sent <= sent + arrives;
        expected <= expected + valid;
        waited <= valid || sent == expected || !forward_good || !back_good ? 0 : waited + 1;
    end

    always @* if (!rst) begin
        assert (!valid || (data == expected && sent != expected));
        assert (waited < 10);
    end
    wire [2:0] unacknowledged = sent - ack;
    covers #(3) goals (clk, {!rst && unacknowledged == 4, !rst && nak && valid, expected == 7});
endmodule
