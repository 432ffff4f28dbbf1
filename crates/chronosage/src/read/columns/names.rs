//! What a column's name says about it.

use crate::read::date::runs;
use crate::read::input::Input;

/// Usual names, in tiers from the surest down.
pub type Tiers = &'static [&'static [&'static str]];

pub const TEXT: Tiers = &[
    &["text"],
    &["fulltext", "texts", "texte", "texto", "testo", "tekst"],
    &["body", "content", "contents", "abstract", "paragraph", "transcript", "tokens"],
    &[
        "message", "tweet", "post", "comment", "review", "article", "document", "speech", "sentence",
        "passage",
    ],
    &["summary", "description"],
    &["title", "headline"],
];
/// The tiers of [`TEXT`] before this one leave no doubt.
pub const FIRST_BODY: usize = 2;
/// The tiers before this one name the text itself, and the others something that stands for it.
pub const FIRST_STAND_IN: usize = 4;
pub const DATE: Tiers = &[
    &["date"],
    &["datetime", "timestamp", "datum", "fecha"],
    &["createdat", "created", "published", "publishedat", "publicationdate", "pubdate", "datepublished"],
    &["year", "publicationyear", "jahr", "année", "año"],
];
/// Names that often hold something other than a date.
pub const PERIOD: Tiers = &[&["period"], &["time", "day", "week", "month", "quarter", "decade"]];
pub const ID: Tiers = &[&["id"], &["docid", "documentid"], &["identifier"]];
pub const LABEL: Tiers = &[&["label"]];
pub const FILE: Tiers = &[&["file", "filename", "path", "filepath"], &["name", "document"]];

/// A name without its letter case, spaces and punctuation.
pub fn key(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a name has one of these words in it, as "Abstract Note" and "createdAt" have.
pub fn mentions(name: &str, words: &str) -> bool {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    runs(&spaced.to_lowercase()).any(|part| words.split(' ').any(|word| word == part))
}

/// How many objects a field lies within, as in `user.name`.
pub fn depth(name: &str) -> usize {
    if name.contains(' ') { 0 } else { name.trim_matches('.').matches('.').count() }
}

/// The depth and tier of a usual name, or of a path that ends in one. Lower is surer.
pub fn rank(name: &str, tiers: Tiers) -> Option<(usize, usize)> {
    let tier = |name: &str| {
        let key = key(name);
        tiers.iter().position(|names| names.contains(&&*key))
    };
    let nested = || Some((depth(name), tier(name.rsplit_once('.')?.1)?)).filter(|rank| rank.0 > 0);
    tier(name).map(|tier| (0, tier)).or_else(nested)
}

/// Whether a user who wrote `given` could mean this column: its name, or the end of its path.
pub fn could_mean(given: &str, name: &str) -> bool {
    let wanted = key(given);
    let mut tails = std::iter::successors(Some(name), |path| Some(path.split_once('.')?.1));
    given == name || !wanted.is_empty() && tails.any(|tail| key(tail) == wanted)
}

/// For how many roles a row has a name.
pub fn roles_named(cells: &[String], input: &Input) -> usize {
    let keys: Vec<String> = cells.iter().map(|cell| key(cell)).collect();
    let is_usual =
        |key: &String, tiers: &[Tiers]| tiers.iter().copied().flatten().any(|names| names.contains(&&**key));
    let has = |given: Option<&String>, tiers: &[Tiers]| match given {
        Some(name) => keys.contains(&key(name)),
        None => keys.iter().any(|key| is_usual(key, tiers)),
    };
    let roles = [
        has(input.text.first(), &[TEXT, &FILE[..1]]),
        has(input.date.as_ref(), &[DATE, PERIOD]),
        has(input.id.as_ref(), &[ID]),
        has(input.group.as_ref(), &[]),
        has(input.label.as_ref(), &[]),
    ];
    roles.into_iter().filter(|&found| found).count()
}
