//! Text that a user wrote, read the way that it was meant whatever saved it.

use crate::error::Error;
use crate::source::Source;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

const LARGEST_FILE: u64 = 128 << 20;

impl Source {
    /// The text of a file, whatever its line ends.
    pub fn file(name: impl Into<String>, text: &str) -> Arc<Self> {
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
        Arc::new(Self { name: name.into(), text, is_file: true })
    }

    /// Refuses a value, at `span`, that has a byte which did not decode.
    pub fn check_decoded(self: &Arc<Self>, span: Range<usize>) -> Result<(), Error> {
        match self
            .text
            .get(span.clone())
            .is_some_and(|text| text.contains(char::REPLACEMENT_CHARACTER))
        {
            true => {
                Err(Error::input("this has a byte that is not UTF-8", "save the file as UTF-8")
                    .at(self, span))
            }
            false => Ok(()),
        }
    }

    /// One value that a user gave for the parameter `name`.
    pub fn argument(name: &str, text: &str) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text: text.into(), is_file: false })
    }

    /// Reads a file in UTF-8, or in UTF-16 with a byte-order mark.
    pub fn read(path: &Path) -> Result<Arc<Self>, Error> {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        let too_large = || {
            let problem = format!("{name} is larger than the limit of {} MiB", LARGEST_FILE >> 20);
            Error::input(problem, "give a smaller file")
        };
        let failed = |error| Error::io("read", path, &error);
        let file = std::fs::File::open(path).map_err(failed)?;
        if file.metadata().map_err(failed)?.len() > LARGEST_FILE
            || file.take(LARGEST_FILE + 1).read_to_end(&mut bytes).map_err(failed)? as u64
                > LARGEST_FILE
        {
            return Err(too_large());
        }
        // This takes UTF-16 by its byte-order mark. A byte that does not decode becomes U+FFFD.
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        if text.contains('\0') {
            return Err(Error::input(
                format!("{name} is not a text file"),
                "save it as UTF-8 text",
            ));
        }
        Ok(Self::file(name, &text))
    }
}
