//! Digests of files.

use sha2::{Digest, Sha256};
use std::io::{self, Write};

/// The SHA-256 of `bytes`, in hexadecimal.
pub fn digest(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// The same of what `write` writes.
pub(crate) fn digest_of(
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<String> {
    let mut hasher = Sha256::new();
    write(&mut hasher).map(|()| format!("{:x}", hasher.finalize()))
}
