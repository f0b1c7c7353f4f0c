# The targets of ../Makefile, for cores that share nothing and talk by RDMA.

SYSTEM := $(dir $(abspath $(lastword $(MAKEFILE_LIST))))
BUILD ?= $(SYSTEM)../../../build/rdma
NODE = $(SYSTEM)node.sv
LIBRARY = one/cores_rdma.c
WORD = -w8 -tx8

include $(SYSTEM)../Makefile

RING = north east south west

.PHONY: four-boards four-bitstreams

four-boards four-bitstreams: SPEC = $(SYSTEM)ring.toml

four-boards: program
	for part in $(RING); do $(FLITSMITH) gen $(SPEC) --part $$part -o $(BUILD)/ring-$$part || exit; done
	cd $(BUILD) && $(VERILATE) --Mdir sim4 -DFOUR_BOARDS $(SYSTEM)four_boards.sv ring-*/rtl/*.v > sim4.log
	cd $(BUILD) && sim4/Vbench

four-bitstreams: program
	for part in $(RING); do \
		$(FLITSMITH) synth $(SPEC) -o $(BUILD)/ulx3s-ring-$$part --part $$part --top $$part \
			--source $(SYSTEM)four_boards.sv $(SOURCES) || exit; \
	done
