// The rules of AXI4 for bursts of up to two beats, with IDs of one bit. Of the data they watch the lowest bit.

// A rule is assumed of the bench, and asserted of the module under test.
`define RULE(is_assumed, holds) if (is_assumed) assume (holds); else assert (holds)

// A channel offers nothing after reset, and keeps what it offers until that is taken.
module channel #(parameter IS_ASSUMED = 0, WIDTH = 1) (input clk, rst, valid, ready, input [WIDTH-1:0] payload);
    reg [WIDTH-1:0] waiting;
    reg is_waiting = 0, was_reset = 0;
    always @(posedge clk) {was_reset, is_waiting, waiting} <= {rst, !rst && valid && !ready, payload};
    always @* begin
        if (rst && IS_ASSUMED) assume (!valid);
        if (!rst) begin
            `RULE(IS_ASSUMED, !(was_reset && valid));
            `RULE(IS_ASSUMED, !is_waiting || (valid && payload == waiting));
        end
    end
endmodule

// A queue of what is under way. The bench keeps that to two things.
module under_way #(parameter WIDTH = 1) (
    input clk, rst, push, pop,
    input [WIDTH-1:0] entering,
    output [WIDTH-1:0] head,
    output reg [1:0] count = 0
);
    reg [2*WIDTH-1:0] all = 0;
    wire [2*WIDTH-1:0] joined = push ? all | entering << count * WIDTH : all;
    assign head = all[WIDTH-1:0];
    always @* assume (rst || !(push && count == 2));
    always @(posedge clk) if (!rst) {all, count} <= {pop ? joined >> WIDTH : joined, count + push - pop};
endmodule

// One bus. Either its manager or its subordinate is the bench. Answers come in the order of their
// requests, after their addresses and data, with their IDs and the right number of beats.
module axi #(parameter BENCH_MANAGES = 0, HAS_IDS = 1) (
    input clk, rst,
    input awvalid, awready, wvalid, wready, wlast, bvalid, bready, arvalid, arready, rvalid, rready, rlast,
    input awid, bid, arid, rid, awlen, arlen,
    input [24:0] aw, ar,
    input [1:0] w, bresp,
    input [2:0] r,
    output [1:0] reads, writes
);
    localparam M = BENCH_MANAGES, S = !BENCH_MANAGES;
    channel #(M, 27) aw_rules (clk, rst, awvalid, awready, {awid, awlen, aw});
    channel #(M, 27) ar_rules (clk, rst, arvalid, arready, {arid, arlen, ar});
    channel #(M, 3) w_rules (clk, rst, wvalid, wready, {wlast, w});
    channel #(S, 3) b_rules (clk, rst, bvalid, bready, {bid, bresp});
    channel #(S, 5) r_rules (clk, rst, rvalid, rready, {rid, rlast, r});

    wire read_id, read_len, write_id, write_len, data_len;
    wire [1:0] bursts;
    wire reads_beat = !rst && rvalid && rready, writes_beat = !rst && wvalid && wready, answers = bvalid && bready;
    reg read_beat = 0, write_beat = 0, addresses_sent = 0, bursts_sent = 0;
    under_way #(2) asked (clk, rst, arvalid && arready, reads_beat && rlast, {arid, arlen}, {read_id, read_len}, reads);
    under_way #(2) addressed (clk, rst, awvalid && awready, answers, {awid, awlen}, {write_id, write_len}, writes);
    under_way #(1) written (clk, rst, writes_beat && wlast, answers, write_beat, data_len, bursts);
    always @(posedge clk) begin
        if (reads_beat) read_beat <= !rlast;
        if (writes_beat) {write_beat, bursts_sent} <= {!wlast, bursts_sent ^ wlast};
        if (!rst && awvalid && awready) addresses_sent <= !addresses_sent;
    end

    // The bench's writes take turns between any two lengths.
    (* anyconst *) reg [1:0] lengths;
    always @* if (!rst) begin
        if (M) assume ((!awvalid || awlen == lengths[addresses_sent]) && (!wvalid || wlast == (write_beat == lengths[bursts_sent])));
        if (!M) assert (!(wvalid && write_beat && !wlast) && (writes == 0 || bursts == 0 || write_len == data_len));
        `RULE(S, !rvalid || (reads != 0 && rlast == (read_beat == read_len) && (!HAS_IDS || rid == read_id)));
        `RULE(S, !bvalid || (writes != 0 && bursts != 0 && (!HAS_IDS || bid == write_id)));
    end
endmodule

// The wires of a stage's bus `p`, and its rules. `q` drives the requests, and `a` the answers.
`define BUS(p, BENCH_MANAGES, HAS_IDS, DATA, q, a) \
    q p``_aw_valid, p``_aw_id, p``_aw_len, p``_aw_lock, p``_w_valid, p``_w_last, p``_bready; \
    q p``_ar_valid, p``_ar_id, p``_ar_len, p``_ar_lock, p``_rready; \
    q [11:0] p``_aw_addr, p``_ar_addr; \
    q [2:0] p``_aw_size, p``_ar_size, p``_aw_prot, p``_ar_prot; \
    q [1:0] p``_aw_burst, p``_ar_burst; \
    q [3:0] p``_aw_cache, p``_ar_cache; \
    q [DATA-1:0] p``_w_data; \
    q [DATA/8-1:0] p``_w_strb; \
    a p``_awready, p``_wready, p``_arready, p``_b_valid, p``_b_id, p``_r_valid, p``_r_id, p``_r_last; \
    a [1:0] p``_b_resp, p``_r_resp; \
    a [DATA-1:0] p``_r_data; \
    wire [1:0] p``_reads, p``_writes; \
    axi #(BENCH_MANAGES, HAS_IDS) p``_rules ( \
        clk, rst, p``_aw_valid, p``_awready, p``_w_valid, p``_wready, p``_w_last, p``_b_valid, p``_bready, \
        p``_ar_valid, p``_arready, p``_r_valid, p``_rready, p``_r_last, \
        p``_aw_id, p``_b_id, p``_ar_id, p``_r_id, p``_aw_len, p``_ar_len, \
        {p``_aw_addr, p``_aw_size, p``_aw_burst, p``_aw_lock, p``_aw_cache, p``_aw_prot}, \
        {p``_ar_addr, p``_ar_size, p``_ar_burst, p``_ar_lock, p``_ar_cache, p``_ar_prot}, \
        {p``_w_strb[0], p``_w_data[0]}, p``_b_resp, {p``_r_resp, p``_r_data[0]}, p``_reads, p``_writes);
`define FREE (* anyseq *) wire
`define FROM_BUS(HAS_IDS, DATA) \
    `BUS(from, 1, HAS_IDS, DATA, `FREE, wire) \
    always @* assume (from_w_data == {DATA{from_w_data[0]}} && from_w_strb == {DATA/8{from_w_strb[0]}});
// The same with few signals left free, so that PDR finishes. MASK has those of the addresses.
`define FEW_FROM_BUS(HAS_IDS, DATA, READS, WRITES, MASK) \
    `BUS(from, 1, HAS_IDS, DATA, wire, wire) \
    `FREE [16:0] free_ar, free_aw; \
    `FREE [2:0] free_w; \
    `FREE [1:0] free_ready; \
    assign {from_ar_valid, from_ar_id, from_ar_len, from_ar_burst, from_ar_addr} = READS ? free_ar & {5'h1f, MASK} : 0; \
    assign {from_aw_valid, from_aw_id, from_aw_len, from_aw_burst, from_aw_addr} = WRITES ? free_aw & {5'h1f, MASK} : 0; \
    assign {from_w_data, from_w_valid, from_w_last} = WRITES ? free_w : 0; \
    assign {from_rready, from_bready} = free_ready; \
    assign {from_ar_lock, from_ar_cache, from_ar_prot, from_aw_lock, from_aw_cache, from_aw_prot, from_w_strb} = 0; \
    assign {from_ar_size, from_aw_size} = 0;
`define TO_BUS(HAS_IDS, DATA) \
    `BUS(to, 0, HAS_IDS, DATA, wire, `FREE) \
    always @* assume (to_r_data == {DATA{to_r_data[0]}});
`define RESET reg rst = 1; always @(posedge clk) rst <= 0;
