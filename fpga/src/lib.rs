//! Puts a fabric on FPGA boards: top levels that test themselves, the Yosys and nextpnr flow, and
//! the host's side of the UART.

mod bitstream;
mod board_links;
mod board_top;
mod bus_proofs;
mod cabling;
mod cost;
mod description;
mod flow;
mod host;
mod link_wires;
mod placement;
mod prove;
mod report;
mod rig;
mod self_test;
mod user_design;

pub use bitstream::{build, flash};
pub use board_links::{BoardLink, board_links};
pub use cabling::part_folder;
pub use cost::{rdma_cost, router_cost};
pub use flow::tools::{TOOLS, Tool};
pub use host::{Boards, Trial};
pub use link_wires::{choose_links, link_fault};
pub use placement::{Placement, check_boards};
pub use prove::{Proofs, prove};
pub use report::{Answer, Options};
pub use rig::{Rig, Wiring};
pub use user_design::UserDesign;
