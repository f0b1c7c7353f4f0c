//! A piece of a user's text, as an error shows it.

/// A snippet is shown only if its lines would fit a few rows of a terminal.
const LONGEST_SHOWN_LINE: usize = 400;

/// A file or a single argument, with plain line feeds and no byte-order mark.
#[derive(Debug)]
pub struct Source {
    /// What messages call it.
    pub name: String,
    /// All of it.
    pub text: String,
    /// It has lines, so a place in it has a line and a column.
    pub is_file: bool,
}

impl Source {
    /// `name:line:column`, or the name of an argument.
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
