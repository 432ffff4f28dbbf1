//! Words that a printer broke at the end of a line.

use std::borrow::Cow;

/// Marks that only ever mean a broken word: the soft hyphen, and what OCR programs write for it.
const BREAKS: [char; 2] = ['\u{ad}', '¬'];
/// The last is the hyphen of black-letter type.
const HYPHENS: [char; 4] = ['-', '‐', '‑', '⸗'];
/// After these a hyphen was left hanging on purpose: "pre- and post-war".
const CONJUNCTIONS: [&str; 3] = ["and", "und", "oder"];
/// The first byte of both `BREAKS` in UTF-8.
const BREAK_BYTE: u8 = 0xc2;

/// The text with each broken word made whole.
pub fn join_lines(text: Cow<'_, str>) -> Cow<'_, str> {
    let (mut joined, mut copied) = (String::new(), 0);
    for at in memchr::memchr3_iter(b'\n', b'\r', BREAK_BYTE, text.as_bytes()) {
        if at < copied {
            continue;
        }
        let end = if text[at..].starts_with(BREAKS) { at + '¬'.len_utf8() } else { at };
        if let Some((before, after)) = broken_word(&text[copied..end], &text[end..]) {
            joined.push_str(before);
            copied = text.len() - after.len();
        }
    }
    if copied == 0 { text } else { (joined + &text[copied..]).into() }
}

/// What stays of the text before and after a place, if a word is broken there.
fn broken_word<'a>(before: &'a str, rest: &'a str) -> Option<(&'a str, &'a str)> {
    if !before.ends_with(BREAKS) && !rest.starts_with(['\n', '\r']) {
        return None;
    }
    let line = before.trim_end_matches([' ', '\t']);
    let start = line.strip_suffix(BREAKS).or(line.strip_suffix(HYPHENS))?;
    let after = rest.trim_ascii_start();
    let is_next_line = rest[..rest.len() - after.len()].matches('\n').count() <= 1;
    let next_word = after.split(|letter: char| !letter.is_alphanumeric()).next()?;
    if !start.ends_with(char::is_alphabetic) || !is_next_line || CONJUNCTIONS.contains(&next_word) {
        return None;
    }
    let first = next_word.chars().next()?;
    let is_compound = first.is_numeric() || first.is_uppercase() && start.ends_with(char::is_lowercase);
    Some((if is_compound { line } else { start }, after))
}

#[cfg(test)]
mod tests {
    use super::join_lines;

    #[test]
    fn broken_words_are_joined() {
        let text = "govern-\nment com¬\nmittee Re- \r\n  gie\u{ad} rung Anglo-\nSaxon COVID-\n19 TAX-\rES";
        assert_eq!(join_lines(text.into()), "government committee Regierung Anglo-Saxon COVID-19 TAXES");
    }

    #[test]
    fn dashes_lists_and_paragraphs_stay() {
        for text in
            ["war--\npeace", "war -\npeace", "pre-\nand post", "tax-\n\nfarm", "a\n- b", "end-\n", "5°\n¬p"]
        {
            assert_eq!(join_lines(text.into()), text);
        }
    }
}
