// Each macro declares the wires of one endpoint, under the names of the fabric's ports, and what
// stands there. The fabric can then be connected with `.*`.
`include "cores_addresses.vh"

`define AXIL_WIRES(p) \
    wire [31:0] p``_awaddr, p``_wdata, p``_araddr, p``_rdata; \
    wire [3:0] p``_wstrb; \
    wire [2:0] p``_awprot, p``_arprot; \
    wire [1:0] p``_bresp, p``_rresp; \
    wire p``_awvalid, p``_awready, p``_wvalid, p``_wready, p``_bvalid, p``_bready; \
    wire p``_arvalid, p``_arready, p``_rvalid, p``_rready;

`define WB_WIRES(p) \
    wire [31:0] p``_adr, p``_dat_w, p``_dat_r; \
    wire [3:0] p``_sel; \
    wire p``_cyc, p``_stb, p``_we, p``_ack, p``_err;

// A core that starts at `home`, with its stack at the end of that memory.
`define AXIL_CORE(p, home) \
    `AXIL_WIRES(p) \
    picorv32_axi #(.ENABLE_COUNTERS(0), .PROGADDR_RESET(home), .STACKADDR(home + 32'h2000)) p``_cpu ( \
        .clk, .resetn(!rst), .irq(32'd0), \
        .pcpi_wr(1'b0), .pcpi_rd(32'd0), .pcpi_wait(1'b0), .pcpi_ready(1'b0), \
        .mem_axi_awvalid(p``_awvalid), .mem_axi_awready(p``_awready), .mem_axi_awaddr(p``_awaddr), \
        .mem_axi_awprot(p``_awprot), .mem_axi_wvalid(p``_wvalid), .mem_axi_wready(p``_wready), \
        .mem_axi_wdata(p``_wdata), .mem_axi_wstrb(p``_wstrb), .mem_axi_bvalid(p``_bvalid), \
        .mem_axi_bready(p``_bready), .mem_axi_arvalid(p``_arvalid), .mem_axi_arready(p``_arready), \
        .mem_axi_araddr(p``_araddr), .mem_axi_arprot(p``_arprot), .mem_axi_rvalid(p``_rvalid), \
        .mem_axi_rready(p``_rready), .mem_axi_rdata(p``_rdata));

// The same with the stack below that one.
`define WB_CORE(p, home) \
    `WB_WIRES(p) \
    picorv32_wb #(.ENABLE_COUNTERS(0), .PROGADDR_RESET(home), .STACKADDR(home + 32'h1c00)) p``_cpu ( \
        .wb_clk_i(clk), .wb_rst_i(rst), .irq(32'd0), \
        .pcpi_wr(1'b0), .pcpi_rd(32'd0), .pcpi_wait(1'b0), .pcpi_ready(1'b0), \
        .wbm_cyc_o(p``_cyc), .wbm_stb_o(p``_stb), .wbm_we_o(p``_we), .wbm_adr_o(p``_adr), \
        .wbm_sel_o(p``_sel), .wbm_dat_o(p``_dat_w), .wbm_dat_i(p``_dat_r), \
        .wbm_ack_i(p``_ack || p``_err));

`define MEMORY(p) \
    `AXIL_WIRES(p) \
    assign {p``_bresp, p``_rresp, p``_wready} = {4'd0, p``_awready}; \
    memory p``_memory ( \
        .clk, .rst, .awaddr(p``_awaddr), .awvalid(p``_awvalid), .awready(p``_awready), \
        .wdata(p``_wdata), .wstrb(p``_wstrb), .wvalid(p``_wvalid), .bvalid(p``_bvalid), \
        .bready(p``_bready), .araddr(p``_araddr), .arvalid(p``_arvalid), .arready(p``_arready), \
        .rdata(p``_rdata), .rvalid(p``_rvalid), .rready(p``_rready));

`define WEST_ENDPOINTS \
    `AXIL_CORE(s_axil_cpu0, `CORES_BASE_RAM0) \
    `WB_CORE(s_wb_cpu1, `CORES_BASE_RAM0) \
    `MEMORY(m_axil_ram0) \
    `WB_WIRES(m_wb_uart) \
    assign {m_wb_uart_dat_r, m_wb_uart_err} = 0; \
    uart #(BIT_CYCLES) console ( \
        .clk, .rst, .stb(m_wb_uart_stb), .we(m_wb_uart_we), .letter(m_wb_uart_dat_w[7:0]), \
        .ack(m_wb_uart_ack), .tx(uart_tx));

`define EAST_ENDPOINTS \
    `AXIL_CORE(s_axil_cpu2, `CORES_BASE_RAM1) \
    `WB_CORE(s_wb_cpu3, `CORES_BASE_RAM1) \
    `MEMORY(m_axil_ram1)
