// Declares the wires of RDMA endpoint `n`, under the names of the fabric's ports, and the node that
// stands there. The fabric can then be connected with `.*`.

`define NODE(n, console) \
    wire [63:0] s_axil_``n``_wdata, s_axil_``n``_rdata, m_axi_``n``_wdata, m_axi_``n``_rdata; \
    wire [31:0] m_axi_``n``_awaddr, m_axi_``n``_araddr; \
    wire [13:0] s_axil_``n``_awaddr, s_axil_``n``_araddr = s_axil_``n``_awaddr; \
    wire [7:0] s_axil_``n``_wstrb, m_axi_``n``_wstrb, m_axi_``n``_awlen, m_axi_``n``_arlen; \
    wire [3:0] m_axi_``n``_awcache, m_axi_``n``_arcache, m_axi_``n``_awqos, m_axi_``n``_arqos; \
    wire [2:0] s_axil_``n``_awprot = 0, s_axil_``n``_arprot = 0; \
    wire [2:0] m_axi_``n``_awprot, m_axi_``n``_arprot, m_axi_``n``_awsize, m_axi_``n``_arsize; \
    wire [1:0] s_axil_``n``_bresp, s_axil_``n``_rresp, m_axi_``n``_bresp = 0, m_axi_``n``_rresp = 0; \
    wire [1:0] m_axi_``n``_awburst, m_axi_``n``_arburst; \
    wire s_axil_``n``_awvalid, s_axil_``n``_awready, s_axil_``n``_wvalid, s_axil_``n``_wready; \
    wire s_axil_``n``_arvalid, s_axil_``n``_arready, s_axil_``n``_bvalid, s_axil_``n``_rvalid; \
    wire s_axil_``n``_bready = 1, s_axil_``n``_rready = 1, irq_``n; \
    wire m_axi_``n``_awvalid, m_axi_``n``_awready, m_axi_``n``_wvalid, m_axi_``n``_wready; \
    wire m_axi_``n``_arvalid, m_axi_``n``_arready, m_axi_``n``_bvalid, m_axi_``n``_rvalid; \
    wire m_axi_``n``_wlast, m_axi_``n``_rlast, m_axi_``n``_bready, m_axi_``n``_rready; \
    wire m_axi_``n``_awid, m_axi_``n``_arid, m_axi_``n``_bid = 0, m_axi_``n``_rid = 0; \
    wire m_axi_``n``_awlock, m_axi_``n``_arlock; \
    node #(n, BIT_CYCLES) node_``n ( \
        .clk, .rst, .uart_tx(console), \
        .reg_addr(s_axil_``n``_awaddr), .reg_awvalid(s_axil_``n``_awvalid), \
        .reg_awready(s_axil_``n``_awready), .reg_wdata(s_axil_``n``_wdata), \
        .reg_wstrb(s_axil_``n``_wstrb), .reg_wvalid(s_axil_``n``_wvalid), \
        .reg_wready(s_axil_``n``_wready), .reg_bvalid(s_axil_``n``_bvalid), \
        .reg_arvalid(s_axil_``n``_arvalid), .reg_arready(s_axil_``n``_arready), \
        .reg_rdata(s_axil_``n``_rdata), .reg_rvalid(s_axil_``n``_rvalid), \
        .awaddr(m_axi_``n``_awaddr), .awvalid(m_axi_``n``_awvalid), .awready(m_axi_``n``_awready), \
        .wdata(m_axi_``n``_wdata), .wstrb(m_axi_``n``_wstrb), .wlast(m_axi_``n``_wlast), \
        .wvalid(m_axi_``n``_wvalid), .wready(m_axi_``n``_wready), .bvalid(m_axi_``n``_bvalid), \
        .araddr(m_axi_``n``_araddr), .arlen(m_axi_``n``_arlen), .arvalid(m_axi_``n``_arvalid), \
        .arready(m_axi_``n``_arready), .rdata(m_axi_``n``_rdata), .rlast(m_axi_``n``_rlast), \
        .rvalid(m_axi_``n``_rvalid));
