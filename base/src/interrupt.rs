//! Lets a program end on Ctrl-C without leaving a folder half replaced.

use std::sync::{PoisonError, RwLock, RwLockReadGuard};

static WRITING: RwLock<()> = RwLock::new(());

/// [`exit_when_safe`] waits while this is held.
pub(crate) fn writing() -> RwLockReadGuard<'static, ()> {
    WRITING.read().unwrap_or_else(PoisonError::into_inner)
}

/// Ends the process once no output is being written.
pub fn exit_when_safe(status: i32) -> ! {
    let _alone = WRITING.write();
    std::process::exit(status)
}
