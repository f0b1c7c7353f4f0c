//! An adjacency matrix, whole or one triangle of it. An entry counts the cables between two routers.

use super::draft::{Draft, Mention, Name};
use super::lines::{Row, Token, lines, rows};
use crate::{NetError, limits};

const FORM: &str = "give a square of 0s and 1s with a row for each router, or one triangle of it";

struct Matrix<'a> {
    names: Vec<(Name, Token<'a>)>,
    /// Row, column, cables and place of each entry that is not 0.
    entries: Vec<(usize, usize, f64, Token<'a>)>,
}

/// A row's entries. Without blanks between them, each digit is one.
fn entries<'a>(words: &[Token<'a>]) -> Option<Vec<(f64, Token<'a>)>> {
    let is_bracket = |c| c == '[' || c == ']';
    let words: Vec<_> = match words {
        [only] if only.text.bytes().all(|digit| digit == b'0' || digit == b'1') => {
            (0..only.text.len()).map(|at| only.place(at..at + 1)).collect()
        }
        _ => words
            .iter()
            .map(|word| word.part(word.text.trim_matches(is_bracket)))
            .filter(|word| !word.text.is_empty())
            .collect(),
    };
    words.into_iter().map(|word| Some((word.text.parse().ok()?, word))).collect()
}

/// The matrix, if the rows have the shape of one.
fn shaped<'a>(rows: &[Row<'a>]) -> Option<Matrix<'a>> {
    let (first, rest) = rows.split_first()?;
    let heads_row = |(name, row): (&Token, &Row)| {
        row.words.len() == rest.len() + 1 && row.words[0].text == name.text
    };
    let heading = &first.words[first.words.len().saturating_sub(rest.len())..];
    // The first row and column of a plain matrix are equal too, but its corner is a number.
    let is_plain = first.words.len() > rest.len() && entries(&first.words[..1]).is_some();
    let is_labelled = !is_plain
        && heading.len() == rest.len()
        && rest.len() > 1
        && heading.iter().zip(rest).all(heads_row);
    let is_counted = rest.len() > 1 && first.numbers() == Some([rest.len() as u64]);
    let rows = if is_labelled || is_counted { rest } else { rows };
    let values: Vec<_> = rows
        .iter()
        .map(|row| entries(&row.words[usize::from(is_labelled)..]))
        .collect::<Option<_>>()?;
    let count = values.len();
    let has_widths = |width: &dyn Fn(usize) -> usize| {
        values.iter().enumerate().all(|(at, row)| row.len() == width(at))
    };
    let is_zero = |entry: Option<&(f64, Token)>| entry.is_some_and(|(value, _)| *value == 0.0);
    // A triangle without its diagonal has a row less than there are routers.
    type Place = Box<dyn Fn(usize, usize) -> (usize, usize)>;
    let (routers, place): (_, Place) = if has_widths(&|_| count) {
        (count, Box::new(|row, column| (row, column)))
    } else if has_widths(&|row| row + 1) {
        let below = usize::from(!values.iter().all(|row| is_zero(row.last())));
        (count + below, Box::new(move |row, column| (row + below, column)))
    } else if has_widths(&|row| count - row) {
        let above = usize::from(!values.iter().all(|row| is_zero(row.first())));
        (count + above, Box::new(move |row, column| (row, row + column + above)))
    } else {
        return None;
    };
    let name = |router: usize| match is_labelled {
        true => (heading[router].into(), heading[router]),
        false => (Name::Number(router as u64), rows[router.min(count - 1)].line),
    };
    let cells = values
        .iter()
        .enumerate()
        .flat_map(|(row, all)| all.iter().enumerate().map(move |cell| (row, cell)));
    let entries = cells.filter(|(_, (_, (value, _)))| *value != 0.0).map(
        |(row, (column, &(value, word)))| {
            let (row, column) = place(row, column);
            (row, column, value, word)
        },
    );
    Some(Matrix { names: (0..routers).map(name).collect(), entries: entries.collect() })
}

impl<'a> Matrix<'a> {
    /// An entry that its mirror image does not match, in a matrix that has both triangles.
    fn unmirrored(&self) -> Option<Token<'a>> {
        let has_both = [true, false]
            .iter()
            .all(|&above| self.entries.iter().any(|it| (it.0 < it.1) == above && it.0 != it.1));
        let mirror =
            |row, column| self.entries.binary_search_by_key(&(column, row), |it| (it.0, it.1)).ok();
        let differs = |&&(row, column, value, _): &&_| {
            mirror(row, column).is_none_or(|at| self.entries[at].2 != value)
        };
        self.entries.iter().filter(|_| has_both).find(differs).map(|it| it.3)
    }
}

/// Up to three rows of up to three numbers may be an edge list, so those must be a flawless matrix.
pub(super) fn is_one(text: &str) -> bool {
    let is_list = lines(text).take(5).map(|line| line.words().len()).eq([2; 5]);
    !is_list
        && rows(text).ok().as_deref().and_then(shaped).is_some_and(|matrix| {
            let is_flawless = matrix.unmirrored().is_none()
                && matrix.entries.iter().all(|it| it.0 != it.1 && it.2 == 1.0);
            matrix.names.len() > 3 || (matrix.names.len() == 3 && is_flawless)
        })
}

pub(super) fn read(text: &str) -> Result<Draft, NetError> {
    let (matrix, mut draft) = (shaped(&rows(text)?), Draft::default());
    let matrix = matrix
        .ok_or_else(|| NetError::new("the rows make neither a square nor a triangle", FORM))?;
    if let Some(entry) = matrix.unmirrored() {
        return Err(entry.error(
            "this entry differs from its mirror image",
            "make the matrix symmetric, as a cable works both ways",
        ));
    }
    for (name, place) in &matrix.names {
        draft.router(name.clone(), *place)?;
    }
    if draft.routers.len() < matrix.names.len() {
        return Err(NetError::new("two rows of the matrix have one name", "rename one"));
    }
    for (row, column, cables, place) in matrix.entries {
        if cables.fract() != 0.0 || !(1.0..=limits::RADIX as f64).contains(&cables) {
            return Err(place.error(format!("`{}` is no number of cables", place.text), FORM));
        } else if row == column {
            draft.leave_out("entry on the diagonal");
            continue;
        } else if cables > 1.0 {
            let fix = "add ‹from matrix› if entries count parallel cables; otherwise write 1 for each link";
            draft
                .doubt
                .get_or_insert(place.error("this entry may count cables, or be a weight", fix));
        }
        (0..cables as usize)
            .try_for_each(|_| draft.mention([row, column], Mention::default(), place))?;
    }
    Ok(draft)
}
