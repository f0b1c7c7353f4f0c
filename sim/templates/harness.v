// Gives Verilator plain port names, and shows the nets that lockstep compares. Constants are
// latched once, so that the logic behind them is not evaluated again whenever an input may change.
`timescale 1ns / 1ps

module harness (
{%- for pin in unit.pins %}
    {% if pin.role.is_input() %}input{% else %}output{% endif %} wire [{{ pin.width - 1 }}:0] p{{ loop.index0 }},
{%- endfor %}
    input wire load,
    input wire clk,
    input wire rst
);
{%- for pin in unit.pins %}
{%- match pin.role %}
{%- when Role::Constant %}
    reg [{{ pin.width - 1 }}:0] held{{ loop.index0 }};
    always @(posedge load) held{{ loop.index0 }} <= p{{ loop.index0 }};
{%- when Role::Probe %}
    assign p{{ loop.index0 }} = dut.{{ pin.name }};
{%- else %}
{%- endmatch %}
{%- endfor %}

    {{ unit.module }} dut (
{%- for pin in unit.pins %}
{%- match pin.role %}
{%- when Role::Constant %}
        .{{ pin.name }}(held{{ loop.index0 }}),
{%- when Role::Probe %}
{%- else %}
        .{{ pin.name }}(p{{ loop.index0 }}),
{%- endmatch %}
{%- endfor %}
        .clk(clk),
        .rst(rst)
    );
endmodule
