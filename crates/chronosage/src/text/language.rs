//! The languages that have a stop list.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use frostem::{Algorithm, Stemmer};
use serde::{Deserialize, Serialize};
use whatlang::Lang;

use crate::error::{Error, Result, quoted};

/// Each language with its ISO 639-1 code.
#[rustfmt::skip]
const LANGUAGES: [(Lang, &str); 50] = {
    use Lang::*;
    [
        (Eng, "en"), (Afr, "af"), (Ara, "ar"), (Aze, "az"), (Bel, "be"), (Ben, "bn"), (Bul, "bg"), (Cat, "ca"),
        (Ces, "cs"), (Cmn, "zh"), (Dan, "da"), (Deu, "de"), (Ell, "el"), (Epo, "eo"), (Est, "et"), (Fin, "fi"),
        (Fra, "fr"), (Guj, "gu"), (Heb, "he"), (Hin, "hi"), (Hrv, "hr"), (Hun, "hu"), (Hye, "hy"), (Ind, "id"),
        (Ita, "it"), (Jpn, "ja"), (Kor, "ko"), (Lat, "la"), (Lav, "lv"), (Lit, "lt"), (Mar, "mr"), (Nep, "ne"),
        (Nld, "nl"), (Nob, "no"), (Pes, "fa"), (Pol, "pl"), (Por, "pt"), (Ron, "ro"), (Rus, "ru"), (Slk, "sk"),
        (Slv, "sl"), (Spa, "es"), (Swe, "sv"), (Tam, "ta"), (Tgl, "tl"), (Tha, "th"), (Tur, "tr"), (Ukr, "uk"),
        (Vie, "vi"), (Srp, "sr"),
    ]
};
/// More than this in one corpus, and their stop lists would take too many of each other's words.
const MOST_MIXED: usize = 8;

/// A language, or several that a corpus mixes, the main one first.
///
/// It is parsed from English names or codes: `"german"`, `"de"`, `"deu"`, or `"en,de"` for two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Language {
    /// Indices into [`LANGUAGES`].
    main: u8,
    others: [Option<u8>; MOST_MIXED - 1],
}

impl Language {
    fn single(main: u8) -> Self {
        Self { main, ..Self::default() }
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..LANGUAGES.len() as u8).map(Self::single)
    }

    pub(crate) fn of(lang: Lang) -> Option<Self> {
        Self::all().find(|language| language.lang() == lang)
    }

    /// The first few distinct ones of these, as one.
    pub(crate) fn mixture(languages: Vec<Self>) -> Option<Self> {
        let mut mixture = *languages.first()?;
        for language in languages {
            let is_new = mixture.each().all(|known| known != language);
            if is_new && let Some(free) = mixture.others.iter_mut().find(|other| other.is_none()) {
                *free = Some(language.main);
            }
        }
        Some(mixture)
    }

    /// Each language of a mixture, the main one first.
    pub fn each(self) -> impl Iterator<Item = Self> {
        std::iter::once(self.main).chain(self.others.into_iter().flatten()).map(Self::single)
    }

    /// The ISO 639-1 code of the main language.
    pub fn code(self) -> &'static str {
        LANGUAGES[usize::from(self.main)].1
    }

    fn lang(self) -> Lang {
        LANGUAGES[usize::from(self.main)].0
    }

    fn name(self) -> &'static str {
        match self.lang() {
            Lang::Cmn => "Chinese",
            Lang::Nob => "Norwegian",
            other => other.eng_name(),
        }
    }

    pub(crate) fn stop_words(self) -> impl Iterator<Item = Cow<'static, str>> {
        self.each().flat_map(|language| super::stop_lists::usual(language.code()))
    }

    pub(crate) fn elisions(self) -> Vec<String> {
        let listed = |language: Self| match language.code() {
            "fr" => "c d j l m n s t qu jusqu lorsqu puisqu quoiqu",
            "it" => "c d l m s t v un all coll dall dell nell sull quell quest",
            "ca" => "d l m n s t",
            _ => "",
        };
        self.each().map(listed).flat_map(str::split_whitespace).map(String::from).collect()
    }

    pub(crate) fn is_turkic(self) -> bool {
        matches!(self.code(), "tr" | "az")
    }

    /// That of the main language.
    pub(crate) fn stemmer(self) -> Option<Stemmer> {
        Algorithm::from_name(self.code()).ok().map(Stemmer::new)
    }

    fn named(written: &str) -> Result<Self> {
        let name = written.trim().split(['-', '_']).next().unwrap_or("");
        let is_meant = |language: &Self| {
            let names = [language.code(), language.lang().code(), language.lang().name(), language.name()];
            names.iter().any(|known| known.eq_ignore_ascii_case(name))
        };
        Self::all().find(is_meant).ok_or_else(|| {
            let codes = Self::all().map(Self::code).collect::<Vec<_>>().join(" ");
            Error::Setting(format!(
                "the language {} has no stop list here; give --stop-words, or one of: {codes}",
                quoted(written)
            ))
        })
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.each().map(Self::name).collect::<Vec<_>>().join(", "))
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self> {
        let languages = written.split([',', ';', '+']).map(Self::named).collect::<Result<Vec<_>>>()?;
        let fits = languages.len() <= MOST_MIXED;
        let too_many = || Error::Setting(format!("--language takes at most {MOST_MIXED} languages"));
        Self::mixture(languages).filter(|_| fits).ok_or_else(too_many)
    }
}

impl From<Language> for String {
    fn from(language: Language) -> Self {
        language.each().map(Language::code).collect::<Vec<_>>().join(",")
    }
}

impl TryFrom<String> for Language {
    type Error = Error;

    fn try_from(written: String) -> Result<Self> {
        written.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_a_stop_list_and_a_name() {
        for language in Language::all() {
            assert!(language.stop_words().count() > 20, "{language}");
            assert_eq!(language.to_string().parse::<Language>().unwrap(), language);
        }
    }

    #[test]
    fn the_english_list_keeps_content_words() {
        assert!(
            !Language::default().stop_words().any(|word| ["computer", "system", "web"].contains(&&*word))
        );
    }
}
