//! How long work reports that it is moving.

/// Receives the stages of long work.
pub trait Progress: Sync {
    /// A stage begins, and the one before is over. `steps` is 0 if they cannot be counted.
    fn stage(&self, name: &str, steps: u64);

    /// Some steps of the stage are done.
    fn advance(&self, steps: u64);

    /// Whether the caller has lost interest. A simulation then ends with an error.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// Shows nothing, and is cancelled when another is.
#[derive(Clone, Copy)]
pub struct Quiet<'a>(pub &'a dyn Progress);

impl Progress for Quiet<'_> {
    fn stage(&self, _name: &str, _steps: u64) {}
    fn advance(&self, _steps: u64) {}

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

/// Shows nothing.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Progress for Silent {
    fn stage(&self, _name: &str, _steps: u64) {}
    fn advance(&self, _steps: u64) {}
}
