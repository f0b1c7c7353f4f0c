# `make` simulates the system on one board and on two, and builds its ULX3S bitstream.

HERE := $(dir $(abspath $(lastword $(MAKEFILE_LIST))))
# The folder with the spec, the program and the top modules. rdma/Makefile gives another.
SYSTEM ?= $(HERE)
SPEC = $(SYSTEM)cores.toml
BUILD ?= $(HERE)../../build/riscv
FLITSMITH ?= cargo run --quiet --release --manifest-path $(HERE)../../Cargo.toml --
export PATH := $(HERE)../../.venv/bin:$(PATH)

PICORV32 = $$(python3 -c 'import pythondata_cpu_picorv32 as it; print(it.data_location)')/picorv32.v
PARTS = $(PICORV32) $(HERE)parts.sv $(NODE)
TWO_BOARDS = --set 'part=[{name="west",routers=[0]},{name="east",routers=[1]}]'
VERILATE = verilator --binary --top-module bench -j 0 -O1 -Wno-fatal -Wno-lint -Wno-style \
	-MAKEFLAGS OPT_FAST=-O0 -Ione -I$(SYSTEM) $(PARTS) $(HERE)bench.sv
SOURCES = $(SYSTEM)endpoints.svh $(PARTS) $(BUILD)/program.hex

.PHONY: all tools program one-board two-boards bitstream two-bitstreams

all: tools one-board two-boards bitstream

tools:
	$(HERE)../../scripts/install-tools test

program:
	$(FLITSMITH) gen $(SPEC) -o $(BUILD)/one
	cd $(BUILD) && riscv64-unknown-elf-gcc -march=rv32i -mabi=ilp32 -mcmodel=medany -mno-relax -Os \
		-Wall -Werror -ffreestanding -nostdlib -Ione -Wl,--section-start=.init=0,-N,--no-warn-rwx-segments \
		$(SYSTEM)program.c $(LIBRARY) -lgcc -o program.elf
	cd $(BUILD) && riscv64-unknown-elf-objcopy -O binary --pad-to 0x2000 program.elf program.bin
	cd $(BUILD) && od -An -v $(or $(WORD),-w4 -tx4) program.bin > program.hex

one-board: program
	cd $(BUILD) && $(VERILATE) --Mdir sim1 $(SYSTEM)one_board.sv one/rtl/*.v > sim1.log
	cd $(BUILD) && sim1/Vbench

two-boards: program
	$(FLITSMITH) gen $(SPEC) $(TWO_BOARDS) --part west -o $(BUILD)/west
	$(FLITSMITH) gen $(SPEC) $(TWO_BOARDS) --part east -o $(BUILD)/east
	cd $(BUILD) && $(VERILATE) --Mdir sim2 -DTWO_BOARDS $(SYSTEM)two_boards.sv west/rtl/*.v east/rtl/*.v > sim2.log
	cd $(BUILD) && sim2/Vbench

bitstream: program
	$(FLITSMITH) synth $(SPEC) -o $(BUILD)/ulx3s --top soc --source $(SYSTEM)one_board.sv $(SOURCES)

two-bitstreams: program
	for part in west east; do \
		$(FLITSMITH) synth $(SPEC) $(TWO_BOARDS) -o $(BUILD)/ulx3s-$$part --part $$part --top $$part \
			--source $(SYSTEM)two_boards.sv $(SOURCES) || exit; \
	done
