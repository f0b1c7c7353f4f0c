//! Help with the words that users type.

/// No slip is longer than this, and the time to compare grows with the length.
const LONGEST_SLIP: usize = 256;

/// The one of `names` that `word` most likely is a slip for.
pub fn nearest<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.char_indices().nth(LONGEST_SLIP).map_or(word, |(end, _)| &word[..end]);
    let leaf = |name: &str| name.rsplit('.').next().unwrap_or_default().to_string();
    let score = |name: &str| {
        let (whole, last) =
            (strsim::osa_distance(word, name), strsim::osa_distance(&leaf(word), &leaf(name)));
        let overlaps = leaf(word).len() > 2
            && (leaf(name).contains(&leaf(word)) || leaf(word).contains(&leaf(name)));
        (last <= 1 + leaf(name).len() / 4 || overlaps).then_some((last, whole))
    };
    names.into_iter().filter_map(|name| Some((score(name)?, name))).min().map(|(_, name)| name)
}

/// `names` as a choice, after any of them that `word` is near to.
pub fn one_of<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let names = Vec::from_iter(names);
    let guess = nearest(word, names.clone()).map(|name| format!("\"{name}\" perhaps, or "));
    format!("{}one of: {}", guess.unwrap_or_default(), names.join(", "))
}

/// A user's text as a cell of a CSV file. A spreadsheet would run one that starts like a formula.
pub fn csv_cell(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

/// What commas separate, outside brackets.
pub fn items(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let separates = |c| {
        depth += i32::from(matches!(c, '{' | '(' | '[')) - i32::from(matches!(c, '}' | ')' | ']'));
        c == ',' && depth == 0
    };
    text.split(separates).map(str::trim).collect()
}
