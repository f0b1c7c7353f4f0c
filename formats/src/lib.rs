//! What Flitsmith's hardware and its model must agree on: parameters, the flit, link words, table
//! entries and register maps. It holds no logic of a router.

mod bus_frames;
mod flit;
mod header;
mod keywords;
mod link_sizes;
mod link_word;
mod packet;
mod params;
mod rdma_words;
mod record;
mod sideband;
mod stored;
pub mod table;
mod term;
pub mod word;

pub use bus_frames::{ReplyMarks, RequestHeader};
pub use flit::{Credit, Flit, Reduction, Tag};
pub use header::{Header, HeaderValues};
pub use keywords::is_verilog_keyword;
pub use link_word::LinkWord;
pub use packet::{FlitRecord, LinkSymbol};
pub use params::*;
pub use pastey::paste;
pub use rdma_words::{CompletionWord, ExtentWord, ReceiptWord, ReplyWord, RequestWord, WorkWord};
pub use record::{Doc, FIELD, Field, FieldName, Value};
pub use sideband::{CreditTotal, Sideband};
pub use stored::{Contents, Stored};
pub use table::Entry;
pub use term::{Branch, Term};
