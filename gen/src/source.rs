//! Text that a user wrote, read the way that it was meant whatever saved it.

use crate::Error;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

const LARGEST_FILE: u64 = 128 << 20;
/// A snippet is shown only if its lines would fit a few rows of a terminal.
const LONGEST_SHOWN_LINE: usize = 400;

/// A file or a command-line argument, with plain line feeds and no byte-order mark.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct Source {
    pub name: String,
    pub text: String,
    pub is_file: bool,
}

#[allow(missing_docs)]
impl Source {
    pub fn file(name: impl Into<String>, text: &str) -> Arc<Self> {
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
        Arc::new(Self { name: name.into(), text, is_file: true })
    }

    /// Refuses a value, at `span`, that has a byte which did not decode.
    pub(crate) fn check_decoded(self: &Arc<Self>, span: Range<usize>) -> Result<(), Error> {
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

    pub(crate) fn argument(flag: &str, text: &str) -> Arc<Self> {
        Arc::new(Self { name: flag.into(), text: text.into(), is_file: false })
    }

    pub fn read(path: &Path) -> Result<Arc<Self>, Error> {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        let too_large = || {
            let problem = format!("{name} is larger than the limit of {} MiB", LARGEST_FILE >> 20);
            Error::input(problem, "give a spec or a topology file")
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

    /// `name:line:column`, or an argument's flag.
    pub fn place(&self, offset: usize) -> String {
        let Some(before) = self.text.get(..offset).filter(|_| self.is_file) else {
            return self.name.clone();
        };
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        format!("{}:{}:{column}", self.name, before.matches('\n').count() + 1)
    }

    pub(crate) fn is_fit_to_show(&self, offset: usize) -> bool {
        let line = self.text.get(..offset).map_or(0, |before| before.matches('\n').count());
        let is_plain = |c: char| c == '\t' || !c.is_control();
        let mut near = self.text.lines().skip(line.saturating_sub(1)).take(3);
        near.all(|line| line.len() <= LONGEST_SHOWN_LINE && line.chars().all(is_plain))
    }
}
