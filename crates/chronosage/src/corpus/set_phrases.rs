//! Keywords of several words, which become one token wherever a text has them.

use foldhash::HashMap;

use super::chunk::{Chunk, DROPPED};
use super::spellings::Spellings;
use crate::read::Codebook;
use crate::text::{JOINER, Part, Pipeline};

/// The phrases that one keyword with a `*` may stand for.
const MOST_FORMS: usize = 256;

/// For [`Pipeline::set_phrases`]. A `*` stands for the words that were met.
pub fn choose(
    codebook: &Codebook,
    spellings: &Spellings,
    pipeline: &Pipeline,
) -> Vec<(Vec<Option<String>>, String)> {
    let forms_of = |part: &Part| -> Vec<(Option<String>, String)> {
        match part {
            Part::Word(key, shown) => vec![(Some(key.clone()), shown.clone())],
            Part::Stop(shown) => vec![(None, shown.clone())],
            Part::Start(_) => {
                let mut keys: Vec<&str> =
                    spellings.keys.strings.iter().filter(|key| part.matches(key)).collect();
                keys.sort_unstable_by_key(|key| (key.len(), *key));
                keys.into_iter().map(|key| (Some(key.into()), key.into())).collect()
            }
        }
    };
    let extend = |starts: Vec<Vec<(Option<String>, String)>>, part: &Part| {
        let forms = forms_of(part);
        let longer = starts
            .iter()
            .flat_map(|start| forms.iter().map(|form| [start, std::slice::from_ref(form)].concat()));
        longer.take(MOST_FORMS).collect()
    };

    let keywords = codebook.topics().iter().flat_map(|topic| &topic.1);
    let patterns = keywords.map(|keyword| pipeline.pattern(keyword)).filter(|parts| parts.len() > 1);
    let join = |words: Vec<(Option<String>, String)>| {
        let (keys, shown): (Vec<_>, Vec<_>) = words.into_iter().unzip();
        (keys, shown.join(JOINER))
    };
    let mut phrases: Vec<_> =
        patterns.flat_map(|parts| parts.iter().fold(vec![Vec::new()], extend)).map(join).collect();
    phrases.sort_unstable();
    phrases.dedup_by(|a, b| a.0 == b.0);
    phrases
}

/// Joins those of the pipeline in text that is being fitted.
pub fn apply(chunks: &mut [Chunk], spellings: &mut Spellings, pipeline: &Pipeline) {
    if pipeline.set_phrases.is_empty() {
        return;
    }
    let tokens: Vec<u32> =
        pipeline.set_phrases.iter().map(|phrase| spellings.add(&phrase.1, pipeline)).collect();
    let finder = PhraseFinder::new(pipeline, |key| spellings.keys.find(key), tokens);
    for chunk in chunks {
        chunk.replace(|rest| finder.at(rest, |token| spellings.key_of[token as usize]));
    }
}

/// By their first key: each phrase's keys, and its token. Longer ones come first.
#[derive(Clone, Debug, Default)]
pub struct PhraseFinder(HashMap<u32, Vec<(Vec<u32>, u32)>>);

impl PhraseFinder {
    /// `number` gives that of a key, if any text has it. A stop word's is [`DROPPED`].
    pub fn new(pipeline: &Pipeline, mut number: impl FnMut(&str) -> Option<u32>, tokens: Vec<u32>) -> Self {
        let mut finder = Self::default();
        for ((keys, _), token) in pipeline.set_phrases.iter().zip(tokens) {
            let numbers: Option<Vec<u32>> =
                keys.iter().map(|key| key.as_deref().map_or(Some(DROPPED), &mut number)).collect();
            if let Some(numbers) = numbers.filter(|numbers| !numbers.is_empty()) {
                finder.0.entry(numbers[0]).or_default().push((numbers, token));
            }
        }
        finder.0.values_mut().for_each(|own| own.sort_by_key(|phrase| std::cmp::Reverse(phrase.0.len())));
        finder
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The length and the token of the phrase that these tokens start with.
    pub fn at(&self, tokens: &[u32], key_of: impl Fn(u32) -> u32) -> Option<(usize, u32)> {
        let is_there = |keys: &[u32]| {
            tokens.iter().take(keys.len()).map(|&token| key_of(token)).eq(keys.iter().copied())
        };
        let (keys, token) = self.0.get(&key_of(tokens[0]))?.iter().find(|phrase| is_there(&phrase.0))?;
        Some((keys.len(), *token))
    }
}
