//! A corpus's languages, and the pipeline that suits them.

use foldhash::HashMap;
use icu_properties::props::Script;

use super::chunk::Chunk;
use super::preparation::Preparation;
use crate::error::{Error, Result};
use crate::strings::Strings;
use crate::text::{self, Language, Pipeline, StopWords};

/// About a long paragraph.
const PASSAGE_WORDS: usize = 200;
/// Runs from all over the corpus: enough for a language with 3% of the text to have a dozen.
const SAMPLE_RUNS: usize = 400;
/// About a sentence, which is seldom in two languages.
const RUN_WORDS: usize = 25;
/// A run is in another language if that has more than this many times the stop words. One that changes language
/// halfway is in both.
const FOREIGN_TO_OWN: usize = 3;

fn runs(chunks: &[Chunk]) -> impl Iterator<Item = &[u32]> {
    chunks.iter().flat_map(Chunk::rows).flat_map(|row| row.chunks(RUN_WORDS))
}

pub fn identify(chunks: &[Chunk], spellings: &Strings) -> Option<Language> {
    let stride = runs(chunks).count().div_ceil(SAMPLE_RUNS).max(1);
    // One run of each stride, at a place that moves, since rows may alternate between languages.
    let is_drawn = |at: usize| at % stride == (at / stride).wrapping_mul(0x9e37_79b9) / 0x1_0000 % stride;
    let spell = |run: &[u32]| run.iter().map(|&token| spellings.get(token as usize).to_lowercase()).collect();
    let sample = runs(chunks).enumerate().filter(|entry| is_drawn(entry.0)).map(|entry| spell(entry.1));
    text::identify(&sample.collect::<Vec<_>>())
}

/// What the model keeps of a preparation whose language is settled, apart from the phrases.
pub fn pipeline(preparation: &Preparation, chunks: &[Chunk], spellings: &Strings) -> Result<Pipeline> {
    let language = preparation.language.unwrap_or_default();
    if preparation.stem && language.stemmer().is_none() {
        let problem = format!("there is no stemmer for {language}; leave out --stem, or give --language");
        return Err(Error::Setting(problem));
    }
    let pipeline = Pipeline::new(preparation.rules(), language);
    let has_own_stop_words = preparation.stop_words != StopWords::Usual;
    let mut stop_words = match language.each().count() {
        2.. if !has_own_stop_words => mixed_stop_words(language, &pipeline, chunks, spellings),
        _ => preparation.stop_words.folded(&pipeline, language),
    };
    stop_words.extend(preparation.extra_stop_words.iter().map(|word| pipeline.fold_entry(word)));
    stop_words.sort_unstable();
    stop_words.dedup();
    Ok(Pipeline {
        stop_words,
        has_own_stop_words,
        stemmer: preparation.stem.then_some(language),
        passage_words: preparation.passage_words.or(preparation.split.then_some(PASSAGE_WORDS)),
        ..pipeline
    })
}

/// A stop word of one language alone.
#[derive(Clone, Copy)]
struct Sign {
    word: usize,
    language: usize,
    script: Script,
}

/// Each language's list, less the words that this corpus mostly uses in another language: a little German must
/// not take "war" out of English.
fn mixed_stop_words(
    mixture: Language,
    pipeline: &Pipeline,
    chunks: &[Chunk],
    spellings: &Strings,
) -> Vec<String> {
    // None for a word of several lists, which stays listed and is no sign of either language.
    let mut owners: HashMap<String, Option<usize>> = HashMap::default();
    for (index, language) in mixture.each().enumerate() {
        for word in StopWords::Usual.folded(pipeline, language) {
            owners.entry(word).and_modify(|owner| *owner = None).or_insert(Some(index));
        }
    }
    let listed: Vec<(String, Option<usize>)> = owners.into_iter().collect();
    let numbers: HashMap<&str, usize> =
        listed.iter().zip(0..).map(|(entry, number)| (&*entry.0, number)).collect();
    let sign = |spelling: &str| {
        let number = *numbers.get(&*pipeline.fold(spelling))?;
        Some(Sign { word: number, language: listed[number].1?, script: text::family(spelling) })
    };
    let signs: Vec<Option<Sign>> = spellings.iter().map(sign).collect();
    let mut votes = vec![0i64; listed.len()];
    for run in runs(chunks) {
        let found: Vec<Sign> = run.iter().filter_map(|&token| signs[token as usize]).collect();
        for sign in &found {
            let neighbours =
                || found.iter().filter(|other| other.word != sign.word && other.script == sign.script);
            let own = neighbours().filter(|other| other.language == sign.language).count();
            let foreign = neighbours().count() - own;
            votes[sign.word] += (FOREIGN_TO_OWN * own).cmp(&foreign) as i64;
        }
    }
    listed.into_iter().zip(votes).filter(|entry| entry.1 >= 0).map(|(entry, _)| entry.0).collect()
}

impl Preparation {
    /// With the user's own stop list, if there was one, as the pipeline keeps it.
    pub(crate) fn with_stop_words_of(&self, pipeline: &Pipeline) -> Self {
        let own = pipeline.has_own_stop_words.then(|| StopWords::List(pipeline.stop_words.clone()));
        Self { stop_words: own.unwrap_or_default(), ..self.clone() }
    }
}
