//! The languages that have a stop list, and which of them a text is in.

use std::fmt;
use std::str::FromStr;

use frostem::{Algorithm, Stemmer};
use serde::{Deserialize, Serialize};
use whatlang::{Detector, Lang};

use crate::error::{Error, Result, quoted};

/// Each language with its ISO 639-1 code.
#[rustfmt::skip]
const LANGUAGES: [(Lang, &str); 49] = {
    use Lang::*;
    [
        (Eng, "en"), (Afr, "af"), (Ara, "ar"), (Aze, "az"), (Bel, "be"), (Ben, "bn"), (Bul, "bg"), (Cat, "ca"),
        (Ces, "cs"), (Cmn, "zh"), (Dan, "da"), (Deu, "de"), (Ell, "el"), (Epo, "eo"), (Est, "et"), (Fin, "fi"),
        (Fra, "fr"), (Guj, "gu"), (Heb, "he"), (Hin, "hi"), (Hrv, "hr"), (Hun, "hu"), (Hye, "hy"), (Ind, "id"),
        (Ita, "it"), (Jpn, "ja"), (Kor, "ko"), (Lat, "la"), (Lav, "lv"), (Lit, "lt"), (Mar, "mr"), (Nep, "ne"),
        (Nld, "nl"), (Nob, "no"), (Pes, "fa"), (Pol, "pl"), (Por, "pt"), (Ron, "ro"), (Rus, "ru"), (Slk, "sk"),
        (Slv, "sl"), (Spa, "es"), (Swe, "sv"), (Tam, "ta"), (Tgl, "tl"), (Tha, "th"), (Tur, "tr"), (Ukr, "uk"),
        (Vie, "vi"),
    ]
};
/// A guess is followed only if its stop list takes this share of the words, and more than English's would.
const LEAST_COVER: f64 = 0.05;
const LEAST_STOP_WORDS: usize = 5;

/// A language. It is parsed from its English name or its code: `"german"`, `"de"` or `"deu"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Language(usize);

impl Language {
    fn all() -> impl Iterator<Item = Self> {
        (0..LANGUAGES.len()).map(Self)
    }

    /// The ISO 639-1 code.
    pub fn code(self) -> &'static str {
        LANGUAGES[self.0].1
    }

    /// The language of some words in lower case; English where there is too little to go by.
    pub(crate) fn identify(words: &[&str]) -> Self {
        let detector = Detector::with_allowlist(LANGUAGES.iter().map(|language| language.0).collect());
        let guess = detector.detect_lang(&words.join(" "));
        let cover = |language: Self| {
            let list: foldhash::HashSet<&str> = language.stop_words().collect();
            words.iter().filter(|word| list.contains(*word)).count()
        };
        let least = ((LEAST_COVER * words.len() as f64) as usize)
            .max(LEAST_STOP_WORDS)
            .max(cover(Self::default()) + 1);
        Self::all()
            .find(|language| Some(LANGUAGES[language.0].0) == guess && cover(*language) >= least)
            .unwrap_or_default()
    }

    /// NLTK's list where there is one, and else that of Stopwords ISO.
    pub(crate) fn stop_words(self) -> impl Iterator<Item = &'static str> {
        let listed = stop_words::lookup(self.code()).unwrap_or_default().iter().copied();
        listed.chain(super::stop_words::more(self.code()).split_whitespace())
    }

    pub(crate) fn elisions(self) -> Vec<String> {
        let listed = match self.code() {
            "fr" => "c d j l m n s t qu jusqu lorsqu puisqu quoiqu",
            "it" => "c d l m s t v un all coll dall dell nell sull quell quest",
            "ca" => "d l m n s t",
            _ => "",
        };
        listed.split_whitespace().map(String::from).collect()
    }

    pub(crate) fn stemmer(self) -> Option<Stemmer> {
        Algorithm::from_name(self.code()).ok().map(Stemmer::new)
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match LANGUAGES[self.0].0 {
            Lang::Cmn => "Chinese",
            Lang::Nob => "Norwegian",
            other => other.eng_name(),
        })
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self> {
        let name = written.trim().split(['-', '_']).next().unwrap_or("");
        let is_meant = |language: &Self| {
            let (lang, code) = LANGUAGES[language.0];
            [code, lang.code(), lang.name(), &language.to_string()]
                .iter()
                .any(|known| known.eq_ignore_ascii_case(name))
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

impl From<Language> for String {
    fn from(language: Language) -> Self {
        language.code().into()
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
        assert!(!Language::default().stop_words().any(|word| ["computer", "system", "web"].contains(&word)));
    }

    #[test]
    fn a_few_english_words_are_not_taken_for_german() {
        assert_eq!(Language::identify(&["war", "die", "hat", "tax"]).code(), "en");
    }
}
