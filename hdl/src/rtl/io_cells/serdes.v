`else
reg [4:0] starting = 0;
always @(posedge link_clk) starting <= reset ? 0 : starting + {4'd0, tx_unlocked};
assign tx_unlocked = !(&starting);
genvar k;
generate for (k = 0; k < CHANNELS; k = k + 1) begin : channel
    wire recovered = rx[21*k];
    reg [4*20-1:0] leaving = 0;
    reg [6*20-1:0] arriving = 0;
    always @(posedge link_clk) leaving <= tx_reset ? 0 : {sent[20*k+:20], leaving[4*20-1:20]};
    always @(posedge recovered)
        arriving <= rx_resets[k] || unlocked[k] ? 0 : {rx[21*k+1+:20], arriving[6*20-1:20]};
    assign tx[21*k+:21] = {leaving[19:0], !link_clk};
    assign received[20*k+:20] = arriving[19:0];
    assign {tx_clks[k], rx_clks[k]} = {link_clk, recovered};

    // The signal is lost after 15 words in which none came, and the clock is found in 63.
    reg [1:0] beats = 0, last_beats = 0;
    reg [3:0] silence = 0;
    reg [5:0] locking = 0;
    always @(posedge recovered) beats <= beats + 1;
    always @(posedge link_clk) begin
        last_beats <= beats;
        silence <= beats != last_beats ? 0 : silence + {3'd0, !silent[k]};
        locking <= cdr_resets[k] || silent[k] ? 0 : locking + {5'd0, unlocked[k]};
    end
    assign {silent[k], unlocked[k]} = {&silence, !(&locking)};
end endgenerate
`endif
