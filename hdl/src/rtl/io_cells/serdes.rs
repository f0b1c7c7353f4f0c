use crate::rtl::basics::*;
use flitsmith_formats::PhyKind;

/// The settings of a dual, which multiplies its reference clock by 20. Here and below, the analogue ones have the values that
/// LiteICLink uses on these boards.
const DUAL: &str = "\
    MACROPDB=0b1 IB_PWDNB=0b1 TXPLL_PWDNB=0b1 BITCLK_LOCAL_EN=0b1 REFCK_MODE=0b000 TX_VCO_CK_DIV=0b000 \
    LOW_MARK=0d4 HIGH_MARK=0d12 CMUSETBIASI=0b00 CMUSETI4CPP=0d3 CMUSETI4CPZ=0d3 CMUSETI4VCO=0b00 \
    CMUSETICP4P=0b01 CMUSETICP4Z=0b101 CMUSETINITVCT=0b00 CMUSETISCL4VCO=0b000 CMUSETP1GM=0b000 \
    CMUSETP2AGM=0b000 CMUSETZGM=0b000 SETIRPOLY_AUX=0b01 SETICONST_AUX=0b01 SETIRPOLY_CH=0b01 \
    SETICONST_CH=0b10 SETPLLRC=0d1 RG_EN=0b0 RG_SET=0b00 REQ_ISET=0b011 PD_ISET=0b11";

/// Those of a channel that moves 20 raw bits a word: no 8b/10b, no search for commas, and 50 ohms at both ends.
const CHANNEL: &str = "\
    PROTOCOL=10BSER UC_MODE=0b1 ENC_BYPASS=0b1 DEC_BYPASS=0b1 WA_BYPASS=0b1 ENABLE_CG_ALIGN=0b0 \
    LSM_DISABLE=0b1 CTC_BYPASS=0b1 TPWDNB=0b1 RPWDNB=0b1 TX_GEAR_MODE=0b1 RX_GEAR_MODE=0b1 \
    FF_TX_H_CLK_EN=0b1 FF_TX_F_CLK_DIS=0b1 FF_RX_H_CLK_EN=0b1 FF_RX_F_CLK_DIS=0b1 SEL_SD_RX_CLK=0b1 \
    RX_DCO_CK_DIV=0b000 RTERM_TX=0d19 RTERM_RX=0d19 RXIN_CM=0b11 RXTERM_CM=0b11 REQ_EN=0b0 \
    RX_RATE_SEL=0d10 RLOS_SEL=0b1 RX_LOS_EN=0b1 RX_LOS_LVL=0b100 RX_LOS_CEQ=0b11 PDEN_SEL=0b1 \
    AUTO_FACQ_EN=0b1 AUTO_CALIB_EN=0b1 DCOATDCFG=0b00 DCOATDDLY=0b00 DCOBYPSATD=0b1 DCOCALDIV=0b000 \
    DCOCTLGI=0b011 DCODISBDAVOID=0b0 DCOFLTDAC=0b00 DCOFTNRG=0b001 DCOIOSTUNE=0b010 DCOITUNE=0b00 \
    DCOITUNE4LSB=0b010 DCOIUPDNX2=0b1 DCONUOFLSB=0b100 DCOSCALEI=0b01 DCOSTARTVAL=0b010 DCOSTEP=0b11 \
    TDRV_SLICE0_CUR=0b011 TDRV_SLICE0_SEL=0b01 TDRV_SLICE1_CUR=0b000 TDRV_SLICE1_SEL=0b00 \
    TDRV_SLICE2_CUR=0b11 TDRV_SLICE2_SEL=0b01 TDRV_SLICE3_CUR=0b10 TDRV_SLICE3_SEL=0b01 \
    TDRV_SLICE4_CUR=0b00 TDRV_SLICE4_SEL=0b00 TDRV_SLICE5_CUR=0b00 TDRV_SLICE5_SEL=0b00";

/// The inputs and outputs of a dual, and those of the channel with the index `#`.
const DUAL_PORTS: &str = "\
    REFCLKI=link_clk FFC_MACROPDB=1'b1 FFC_MACRO_RST=reset FFC_DUAL_RST=reset FFC_TRST=reset FFS_PLOL=tx_unlocked";
const CHANNEL_PORTS: &str = "\
    RX_REFCLK=link_clk FFC_TXPWDNB=1'b1 FFC_RXPWDNB=1'b1 FFC_LANE_TX_RST=tx_reset FFC_RRST=cdr_resets[#] \
    FFC_LANE_RX_RST=rx_resets[#] FF_TX_PCLK=tx_clks[#] FF_TXI_CLK=tx_clks[#] FF_RX_PCLK=rx_clks[#] \
    FF_RXI_CLK=rx_clks[#] FFS_RLOS=silent[#] FFS_RLOL=unlocked[#]";

/// One dual of the ECP5's SERDES, with the channels that are used. Under `SYNTHESIS` it is that cell, which has pins of its
/// own. Otherwise it is Flitsmith's own model, in which `tx` and `rx` stand for the cable and a word takes ten cycles.
#[derive(LogicBlock, Documented)]
pub(crate) struct SerdesCells {
    about: About,
    /// The reference clock, at which words leave.
    pub(crate) link_clk: Bit<In>,
    /// Resets the dual and its PLL.
    pub(crate) reset: Bit<In>,
    /// That PLL is not locked.
    pub(crate) tx_unlocked: Bit<Out>,
    /// Resets the logic of the senders.
    pub(crate) tx_reset: Bit<In>,
    /// By channel: the clock of its word in `sent`.
    pub(crate) tx_clk: Wire<Out>,
    /// A word for each channel, whose lowest bit leaves first.
    pub(crate) sent: Wire<In>,
    /// In simulation, by channel: a word above its clock.
    pub(crate) tx: Wire<Out>,
    /// The same from the far end.
    pub(crate) rx: Wire<In>,
    /// By channel: the clock that it recovers.
    pub(crate) rx_clk: Wire<Out>,
    /// A word from each channel, which may begin at any bit.
    pub(crate) received: Wire<Out>,
    /// By channel: no signal comes.
    pub(crate) is_silent: Wire<Out>,
    /// By channel: it has not found the clock.
    pub(crate) rx_unlocked: Wire<Out>,
    /// By channel: it looks for that again.
    pub(crate) cdr_reset: Wire<In>,
    /// By channel: resets the logic of its receiver.
    pub(crate) rx_reset: Wire<In>,
    _dual: usize,
    _channels: Vec<usize>,
}

impl SerdesCells {
    pub(crate) fn new(dual: usize, channels: &[usize]) -> Self {
        let (count, word_bits) = (channels.len(), PhyKind::Serdes.word_bits());
        Self {
            about: About::of::<Self>(format!("serdes_cells_{dual}")),
            link_clk: Bit::default(),
            reset: Bit::default(),
            tx_unlocked: Bit::default(),
            tx_reset: Bit::default(),
            tx_clk: Wire::new(count),
            sent: Wire::new(count * word_bits),
            tx: Wire::new(count * (word_bits + 1)),
            rx: Wire::new(count * (word_bits + 1)),
            rx_clk: Wire::new(count),
            received: Wire::new(count * word_bits),
            is_silent: Wire::new(count),
            rx_unlocked: Wire::new(count),
            cdr_reset: Wire::new(count),
            rx_reset: Wire::new(count),
            _dual: dual,
            _channels: channels.into(),
        }
    }

    /// The instance of the cell.
    fn cell(&self) -> String {
        let listed = |prefix: &str, table: &str, quote: &str| {
            let pairs = table.split_whitespace().filter_map(|pair| pair.split_once('='));
            Vec::from_iter(
                pairs.map(|(name, value)| format!("    .{prefix}_{name}({quote}{value}{quote})")),
            )
        };
        let (mut settings, mut ports) = (listed("D", DUAL, "\""), listed("D", DUAL_PORTS, ""));
        for (index, channel) in self._channels.iter().enumerate() {
            let (prefix, word_bits) = (format!("CH{channel}"), PhyKind::Serdes.word_bits());
            // Each ten bits of a word begin twelve of the cell's bus.
            let data = (0..word_bits).map(|bit| {
                let (pin, own) = (bit / 10 * 12 + bit % 10, index * word_bits + bit);
                format!(" FF_TX_D_{pin}=sent[{own}] FF_RX_D_{pin}=received[{own}]")
            });
            let table = CHANNEL_PORTS.replace('#', &index.to_string()) + &String::from_iter(data);
            settings.extend(listed(&prefix, CHANNEL, "\""));
            ports.extend(listed(&prefix, &table, ""));
        }
        let [settings, ports] = [settings, ports].map(|lines| lines.join(",\n"));
        format!("(* LOC = \"DCU{}\" *) DCUA #(\n{settings}\n) dual (\n{ports});\n", self._dual)
    }
}

impl Logic for SerdesCells {
    fn update(&mut self) {}

    fn hdl(&self) -> ast::Verilog {
        let head = "wire [CHANNELS-1:0] cdr_resets = cdr_reset, rx_resets = rx_reset;\n\
            wire [CHANNELS-1:0] tx_clks, rx_clks, silent, unlocked;\n\
            assign {tx_clk, rx_clk, is_silent, rx_unlocked} = {tx_clks, rx_clks, silent, unlocked};\n\
            `ifdef SYNTHESIS\nassign tx = 0;\n";
        super::body(
            &[("CHANNELS", self._channels.len())],
            &[head, &self.cell(), include_str!("serdes.v")],
        )
    }
}
