//! `synth --top`, and a waveform of a run.

use crate::user::{User, number};

const FABRIC: &str = "topology.kind=crossbar topology.ports=2 router.data_bits=8 router.vcs=1 name=net \
    'endpoint=[{name=\"a\",direction=\"send\"},{name=\"b\",direction=\"receive\"}]'";
const DESIGN: &str = "`include \"net_addresses.vh\"
module mine (input clk, rst, output led0, inout probe);
    reg [7:0] count = 0, words [0:1];
    initial $readmemh(\"words.hex\", words);
    always @(posedge clk) count <= count + words[count[0]];
    wire [7:0] data;
    net fabric (.clk, .rst, .s_axis_a_tdata(count ^ probe), .s_axis_a_tvalid(1'b1), .s_axis_a_tlast(1'b1),
        .s_axis_a_tkeep(1'b1), .s_axis_a_tdest(`NET_ADDR_B), .m_axis_b_tdata(data), .m_axis_b_tready(1'b1));
    assign led0 = ^data;
    assign probe = data[0] ? 1'b0 : 1'bz;
endmodule
";

#[test]
fn a_users_design_gets_the_boards_clock_and_pins_and_its_own() {
    let user = User::new();
    user.write("my top.sv", DESIGN);
    user.write("words.hex", "3\n5\n");
    user.write("my.pcf", "set_io probe 4\n");
    let synth = format!("synth {FABRIC} --board icebreaker -o out --source 'my top.sv' words.hex");
    assert!(user.complaint(2, &format!("{synth} --top mien")).contains("mine"));
    assert!(
        user.complaint(2, &format!("{synth} --top mine")).contains("`probe` of `mine` has no pin")
    );
    let result = user.json(&format!("{synth} --top mine --constraints my.pcf"));
    assert!(number(&result, "/parts/0/fmax_mhz") > 24.0 && user.path("out/net.bin").exists());
    assert!(number(&result, "/parts/0/by_part/your design/ffs") >= 8.0, "{result}");
    let pins = user.read("out/pins.pcf");
    assert!(pins.contains("led0") && pins.contains("probe") && !pins.contains("uart_tx"));

    user.write("my top.sv", DESIGN.replace("assign led0", "asign led0"));
    assert!(user.complaint(2, &format!("{synth} --top mine")).contains("my_top.sv:9"));
}

#[test]
fn a_run_of_the_verilog_writes_a_waveform() {
    let (user, run) =
        (User::new(), format!("sim {FABRIC} --warmup 0 --cycles 50 -o out --waveform"));
    assert!(user.complaint(2, &run).contains("--engine rtl"));
    user.json(&format!("{run} --engine rtl"));
    let waveform = user.read("out/waveform.vcd");
    assert!(waveform.contains("s_axis_0_tvalid") && waveform.contains("\n#400000\n"));
}
