//! What is in a text but is not its words: tags, scripts, entities and addresses.

use std::borrow::Cow;

use super::rules::Rules;

/// A `<` that is not closed within this many bytes is a sign of its own.
const MAX_TAG_BYTES: usize = 2000;
/// These can stand inside a word.
const INLINE: [&str; 8] = ["b", "i", "u", "em", "strong", "sub", "sup", "wbr"];

/// The text without HTML tags, and with entities decoded.
pub fn strip(text: &str) -> Cow<'_, str> {
    if memchr::memchr2(b'<', b'&', text.as_bytes()).is_none() {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    // An end that is not found once will not be found later.
    let mut unclosed: Vec<&str> = Vec::new();
    while let Some(start) = rest.find('<') {
        plain.push_str(&rest[..start]);
        rest = &rest[start + 1..];
        let (name, mut length) = if rest.starts_with("!--") { ("!--", Some(0)) } else { tag(rest) };
        let ends = [
            ("!--", "-->"),
            ("script", "</script>"),
            ("style", "</style>"),
            ("SCRIPT", "</SCRIPT>"),
            ("STYLE", "</STYLE>"),
        ];
        if let Some((_, end)) = ends.into_iter().find(|(opener, end)| {
            length.is_some() && rest.starts_with(opener) && *opener == name && !unclosed.contains(end)
        }) {
            match rest.find(end) {
                Some(at) => length = Some(at + end.len()),
                None => unclosed.push(end),
            }
        }
        match length {
            None => plain.push('<'),
            Some(_) if INLINE.iter().any(|inline| inline.eq_ignore_ascii_case(name)) => {}
            Some(_) => plain.push(' '),
        }
        rest = &rest[length.unwrap_or(0)..];
    }
    plain.push_str(rest);
    html_escape::decode_html_entities(&plain).into_owned().into()
}

/// The name and length of the tag that follows a `<`. "x<y and z>0" has none.
fn tag(text: &str) -> (&str, Option<usize>) {
    let end = text.bytes().take(MAX_TAG_BYTES).position(|byte| matches!(byte, b'<' | b'>'));
    let Some(end) = end.filter(|&end| text.as_bytes()[end] == b'>') else { return ("", None) };
    let inside = text[..end].trim_start_matches('/').trim_end_matches(['/', ' ']);
    let (name, attributes) = inside.split_once(char::is_whitespace).unwrap_or((inside, ""));
    let is_element = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && (attributes.is_empty() || attributes.contains('='));
    (name, (is_element || name.starts_with(['!', '?'])).then_some(end + 1))
}

/// The text before a stretch's first web or mail address, and the text after it. Letters must be in lower case.
pub fn around_address(stretch: &str, rules: Rules) -> Option<(&str, &str)> {
    let is_local = |c: char| c.is_ascii_alphanumeric() || "._+-".contains(c);
    let starts = stretch.match_indices([':', '.', '@', '/']).filter_map(|(at, sign)| {
        let before = &stretch[..at];
        let after = &stretch[at + 1..];
        let host = || after.split(|c| !is_local(c)).next().unwrap_or("").trim_end_matches('.');
        match sign {
            ":" if after.starts_with("//") => {
                Some(before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len())
            }
            "." if before.ends_with("www") && !after.is_empty() => Some(at - 3),
            "@" if before.ends_with(is_local) && host().contains('.') => {
                Some(before.trim_end_matches(is_local).len())
            }
            "/" if rules == Rules::Second => {
                let start = before.trim_end_matches(is_local).len();
                is_host(&before[start..]).then_some(start)
            }
            _ => None,
        }
    });
    let (before, address) = stretch.split_at(starts.into_iter().next()?);
    // Text with no spaces goes on after an address.
    Some((before, address.trim_start_matches(|c: char| !c.is_whitespace() && c < '\u{e00}')))
}

/// Whether a name before a slash is that of a site, as in "bit.ly/x" and not in "node.js/react".
fn is_host(name: &str) -> bool {
    let Some((site, domain)) = name.rsplit_once('.') else { return false };
    let is_country =
        domain.len() == 2 && domain.bytes().all(|byte| byte.is_ascii_alphabetic()) && domain != "js";
    let is_generic = ["com", "org", "net", "edu", "gov", "int", "info", "news", "app"].contains(&domain);
    !site.is_empty() && name != "asp.net" && (is_country || is_generic)
}

#[cfg(test)]
mod tests {
    use super::strip;

    #[test]
    fn tags_scripts_and_entities_go() {
        let page = "<!DOCTYPE html><p class=\"x\">R&amp;D <b>t</b>ax<br/>caf&eacute;<script>var a = 1 < 2</script><!-- a > b --></p>";
        assert_eq!(strip(page).split_whitespace().collect::<Vec<_>>(), ["R&D", "tax", "café"]);
    }

    #[test]
    fn comparisons_stay() {
        for text in ["x<y and z>0", "p < 0.05 > q", "R&D <3", "a <"] {
            assert_eq!(strip(text), text);
        }
    }
}
