# `make demo` and `make test` install what is missing first; see scripts/install-tools.

export PATH := $(CURDIR)/.venv/bin:$(PATH)
PYTHON_FILES := python tests/browser tests/cases tests/cocotb tests/graphs examples/litex examples/python

.PHONY: demo test tools

demo:
	scripts/install-tools demo
	cargo run --release --locked -- gen -o build/dragonfly72
	cargo run --release --locked -- verify --rtl build/dragonfly72

tools:
	scripts/install-tools test

test: tools
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	cargo check --workspace --locked
	RUSTDOCFLAGS="-D warnings" cargo doc --workspace --no-deps --locked
	ruff format --check $(PYTHON_FILES)
	ruff check $(PYTHON_FILES)
	mypy
	cargo test --workspace --locked
