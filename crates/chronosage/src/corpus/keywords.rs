//! A codebook's keywords among the words of a corpus.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::documents::Documents;
use super::preparation::Preparation;
use crate::error::quoted_list;
use crate::strings::Strings;
use crate::text::{JOINER, Part, Pipeline};

/// In tokens. Fewer say little about the company that a word keeps.
const RARE: u64 = 10;
/// A word in this part of the documents marks no subject. Nor, however short they are, does one with the following part
/// of all tokens, if that is so many times an average word's.
const MOST_DOCUMENTS: f64 = 0.5;
const MOST_TOKENS: f64 = 0.008;
const TIMES_AVERAGE: f64 = 20.0;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeywordTopic {
    pub name: String,
    pub keywords: Vec<Keyword>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Keyword {
    pub typed: String,
    /// Those of the vocabulary that it stands for.
    pub words: Vec<usize>,
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    /// From the vocabulary, and so perhaps only too rare for it.
    Absent,
    StopWord,
    /// A phrase has lost a number, or a stop word at one end.
    Shortened,
    Rare,
    TooCommon,
}

impl Fault {
    pub fn name(self) -> &'static str {
        match self {
            Self::Absent => "absent, or under --min-docs",
            Self::StopWord => "left out of every text",
            Self::Shortened => "read without its numbers and outer stop words",
            Self::Rare => "rare",
            Self::TooCommon => "too common",
        }
    }
}

impl KeywordTopic {
    /// Each once, by rising id.
    pub fn words(&self) -> Vec<usize> {
        let mut words: Vec<usize> =
            self.keywords.iter().flat_map(|keyword| &keyword.words).copied().collect();
        words.sort_unstable();
        words.dedup();
        words
    }
}

/// The vocabulary by the keys of each word's parts. Only a phrase has several.
struct Index {
    parts: Vec<Vec<String>>,
    with_part: HashMap<String, Vec<usize>>,
    /// Whether a keyword also counts within it, as "climate" does in a phrase that the fit joined.
    is_open: Vec<bool>,
}

/// `documents` may be a sample.
pub fn find_keywords(
    preparation: &Preparation,
    pipeline: &Pipeline,
    vocabulary: &Strings,
    documents: &Documents,
) -> Vec<KeywordTopic> {
    let topics = preparation.keywords.topics();
    if topics.is_empty() {
        return Vec::new();
    }
    let index = Index::new(vocabulary, pipeline, preparation.phrases);
    let frequencies = documents.document_frequencies();
    let most_documents = MOST_DOCUMENTS * documents.usable().count() as f64;
    let tokens: f64 = documents.word_counts.iter().copied().map(f64::from).sum();
    let most_tokens = tokens * MOST_TOKENS.max(TIMES_AVERAGE / vocabulary.len() as f64);
    let is_common = |&word: &usize| {
        f64::from(frequencies[word]) > most_documents || f64::from(documents.word_counts[word]) > most_tokens
    };

    let keyword = |typed: &String| {
        let pattern = pipeline.pattern(typed);
        let words = index.find(&pattern);
        let fault = match words.iter().map(|&word| u64::from(documents.word_counts[word])).sum() {
            _ if pattern.is_empty() => Some(Fault::StopWord),
            0 => Some(Fault::Absent),
            _ if pattern.len() < typed.split_whitespace().count() => Some(Fault::Shortened),
            1..RARE => Some(Fault::Rare),
            _ => words.iter().any(is_common).then_some(Fault::TooCommon),
        };
        Keyword { typed: typed.clone(), words, fault }
    };
    topics
        .iter()
        .map(|(name, typed)| KeywordTopic {
            name: name.clone(),
            keywords: typed.iter().map(keyword).collect(),
        })
        .collect()
}

impl Index {
    fn new(vocabulary: &Strings, pipeline: &Pipeline, has_learned_phrases: bool) -> Self {
        let parts_of = |word: &str| pipeline.key(word).split(JOINER).map(String::from).collect();
        let parts: Vec<Vec<String>> = vocabulary.iter().map(parts_of).collect();
        let mut with_part: HashMap<String, Vec<usize>> = HashMap::default();
        for (word, own) in parts.iter().enumerate() {
            own.iter().for_each(|part| with_part.entry(part.clone()).or_default().push(word));
        }
        let set: HashSet<&str> = pipeline.set_phrases.iter().map(|phrase| &phrase.1[..]).collect();
        let is_open = vocabulary.iter().map(|word| has_learned_phrases && !set.contains(word)).collect();
        Self { parts, with_part, is_open }
    }

    fn find(&self, pattern: &[Part]) -> Vec<usize> {
        let mut words = match pattern.first() {
            Some(Part::Word(key, _)) => self.with_part.get(key).cloned().unwrap_or_default(),
            Some(_) => (0..self.parts.len()).collect(),
            None => Vec::new(),
        };
        let matches = |keys: &[String]| pattern.iter().zip(keys).all(|(part, key)| part.matches(key));
        words.dedup();
        words.retain(|&word| {
            (self.is_open[word] || self.parts[word].len() == pattern.len())
                && self.parts[word].windows(pattern.len()).any(matches)
        });
        words
    }
}

/// Lines for the summary.
pub fn describe(topics: &[KeywordTopic], min_docs: usize) -> Vec<String> {
    let all = || topics.iter().flat_map(|topic| &topic.keywords);
    let used = all().filter(|keyword| !keyword.words.is_empty()).count();
    let mut lines = Vec::from_iter(
        (!topics.is_empty()).then(|| format!("Keywords: {used} of {} are in use", all().count())),
    );

    let absent = if min_docs > 1 { format!("absent, or in under {min_docs} rows") } else { "absent".into() };
    let faults = [
        (Fault::Absent, absent),
        (Fault::StopWord, "stop words or numbers".into()),
        (Fault::Shortened, "broader than typed, without their numbers and outer stop words".into()),
        (Fault::Rare, format!("rare, with under {RARE} uses")),
        (Fault::TooCommon, "too common to mark a subject".into()),
    ];
    for (fault, heading) in faults {
        let typed: Vec<&String> =
            all().filter(|keyword| keyword.fault == Some(fault)).map(|keyword| &keyword.typed).collect();
        lines.extend((!typed.is_empty()).then(|| format!("          {heading}: {}", quoted_list(&typed))));
    }
    lines
}
