# The targets of ../Makefile, for cores that share nothing and talk by RDMA.

SYSTEM := $(dir $(abspath $(lastword $(MAKEFILE_LIST))))
BUILD ?= $(SYSTEM)../../../build/rdma
NODE = $(SYSTEM)node.sv
LIBRARY = one/cores_rdma.c
WORD = -w8 -tx8

include $(SYSTEM)../Makefile
