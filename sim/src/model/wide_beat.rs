//! What the stages at the endpoints carry.

/// A beat of any width.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct WideBeat {
    /// Each byte, and whether it is kept.
    pub bytes: Vec<(u8, bool)>,
    pub last: bool,
    pub ordered: bool,
    pub error: bool,
    pub peer: u64,
    /// By lane.
    pub user: Vec<u64>,
}
