// A core with 8 KiB of memory, which it shares with an RDMA interface. The interface's registers are at
// 0x1000_0000. A write to 0x2000_0000 goes to the UART, and a read gives ID.
module node #(parameter ID = 0, BIT_CYCLES = 434) (
    input clk, rst,
    output uart_tx,
    // AXI4-Lite, to the registers.
    output [13:0] reg_addr,
    output [63:0] reg_wdata,
    output [7:0] reg_wstrb,
    output reg reg_awvalid, reg_wvalid, reg_arvalid,
    input reg_awready, reg_wready, reg_bvalid, reg_arready, reg_rvalid,
    input [63:0] reg_rdata,
    // AXI4, from the interface, which always takes an answer.
    input [31:0] awaddr, araddr,
    input [63:0] wdata,
    input [7:0] wstrb, arlen,
    input awvalid, wvalid, wlast, arvalid,
    output awready, arready,
    output reg wready, bvalid, rvalid, rlast,
    output reg [63:0] rdata
);
    wire [31:0] addr, stored;
    wire [3:0] strobes;
    wire asks, printed;
    reg [31:0] loaded;
    reg has_begun, is_read, is_done;
    picorv32 #(.ENABLE_COUNTERS64(0), .STACKADDR(32'h2000)) cpu (
        .clk, .resetn(!rst), .irq(32'd0),
        .pcpi_wr(1'b0), .pcpi_rd(32'd0), .pcpi_wait(1'b0), .pcpi_ready(1'b0),
        .mem_valid(asks), .mem_addr(addr), .mem_wdata(stored), .mem_wstrb(strobes),
        .mem_ready(is_done), .mem_rdata(loaded));
    uart #(BIT_CYCLES) console (
        .clk, .rst, .stb(asks && addr[29] && !is_done), .we(|strobes), .letter(stored[7:0]),
        .ack(printed), .tx(uart_tx));

    reg [63:0] words[0:1023];
    initial $readmemh("program.hex", words);
    reg [9:0] write_at, read_at;
    reg [7:0] reads_left;
    reg is_reading;

    // The core has the memory in the cycles in which the interface does not.
    wire writes = wready && wvalid, is_new = asks && !has_begun;
    wire to_registers = is_new && addr[28];
    wire to_memory = is_new && addr[29:28] == 0 && !writes && !is_reading;
    wire [63:0] word = reg_rvalid ? reg_rdata : rdata;
    wire [9:0] place = writes ? write_at : addr[12:3];
    wire [7:0] lanes = writes ? wstrb : to_memory ? reg_wstrb : 0;
    assign {reg_addr, reg_wdata} = {addr[13:0], stored, stored};
    assign reg_wstrb = addr[2] ? {strobes, 4'd0} : {4'd0, strobes};
    assign {awready, arready} = {!wready, !is_reading};

    always @(posedge clk) begin
        rdata <= words[is_reading ? read_at : addr[12:3]];
        for (integer k = 0; k < 8; k++)
            if (lanes[k]) words[place][8*k+:8] <= writes ? wdata[8*k+:8] : reg_wdata[8*k+:8];

        write_at <= wready ? write_at + 10'(wvalid) : awaddr[12:3];
        wready <= !rst && (wready ? !(wvalid && wlast) : awvalid);
        bvalid <= !rst && writes && wlast;
        {read_at, reads_left} <= is_reading ? {read_at + 10'd1, reads_left - 8'd1} : {araddr[12:3], arlen};
        is_reading <= !rst && (is_reading ? reads_left != 0 : arvalid);
        {rvalid, rlast} <= {!rst && is_reading, reads_left == 0};

        reg_awvalid <= !rst && (to_registers ? |strobes : reg_awvalid && !reg_awready);
        reg_wvalid <= !rst && (to_registers ? |strobes : reg_wvalid && !reg_wready);
        reg_arvalid <= !rst && (to_registers ? strobes == 0 : reg_arvalid && !reg_arready);
        has_begun <= !rst && !is_done && (has_begun || to_registers || to_memory);
        is_read <= !rst && to_memory;
        is_done <= !rst && (is_read || reg_bvalid || reg_rvalid || printed);
        loaded <= addr[29] ? ID : addr[2] ? word[63:32] : word[31:0];
    end
endmodule
