//! From a corpus and settings to a model.

mod curves;
pub mod e_step;
pub mod lda;
mod pairs;
pub mod sage;
pub mod summary;

use self::e_step::{Keep, Pass, Schedule, Statistics};
use self::lda::Sample;
use self::pairs::{MIN_PAIR_TOKENS, PairCounts};
use self::summary::Spread;
use crate::corpus::Corpus;
use crate::error::Result;
use crate::math::SparseRows;
use crate::model::document::Rule;
use crate::model::factors::{Factors, reorder_topics};
use crate::model::{FitRecord, Header, History, LEAST_SHARE, Model, Rows};
use crate::runtime::{Runtime, Stage};
use crate::settings::{ModelKind, Settings};

/// Smaller n[t,k,w] are not kept.
const KEPT_COUNT: f32 = 0.05;

pub fn knob(name: &'static str, default: f32) -> f32 {
    static ALL: std::sync::LazyLock<Vec<(String, f32)>> = std::sync::LazyLock::new(|| {
        std::env::vars().filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_owned(), v.parse().ok()?))).collect()
    });
    ALL.iter().find(|e| e.0 == name).map_or(default, |e| e.1)
}

impl Model {
    /// Fits a model. The same corpus and settings give the same model, whatever the runtime.
    pub fn fit(corpus: &Corpus, settings: &Settings, runtime: &Runtime) -> Result<Self> {
        let settings = settings.resolve(corpus.usable_rows().count(), corpus.periods.len())?;
        runtime.install(|| Self::from_sample(corpus, lda::sample(corpus, &settings, runtime)?, &settings, runtime))
    }

    /// Goes on from a Gibbs start. The settings must have been resolved.
    pub(crate) fn from_sample(corpus: &Corpus, sample: Sample, settings: &Settings, runtime: &Runtime) -> Result<Self> {
        let schedule = Schedule::new(&corpus.bags, &corpus.slots, &corpus.word_counts, sample.alpha.len());
        let tokens = corpus.census.tokens as f64;
        let mut record = FitRecord {
            log_joint_per_token: sample.log_joint / tokens,
            alpha_sum: sample.alpha.iter().sum(),
            beta: sample.beta,
            ..FitRecord::default()
        };
        let frequencies = corpus.word_counts.iter().map(|&count| (f64::from(count) / tokens) as f32).collect();
        let mut state = sage::State::new(&sample, frequencies, &corpus.periods, settings);
        if settings.model != ModelKind::Lda {
            let start = sample.document_counts.select_rows(&schedule.order);
            drop(sample);
            state.refine(&schedule, start, runtime)?;
        }
        record.bound_by_iteration = state.trace;

        let step = runtime.step(Stage::Summarising, 0, None);
        let cell_floor = if corpus.periods.is_empty() { f32::INFINITY } else { KEPT_COUNT };
        let pass = Pass { rule: Rule::SETTLE, cell_floor, keep: Keep::Above(LEAST_SHARE) };
        let (statistics, counts) = schedule.run(&state.factors, pass, None, step)?;
        let mut counts = schedule.by_row(&counts);
        let (factors, statistics) = order_by_size(state.factors, statistics, &mut counts);
        let history = match corpus.periods.is_empty() {
            true => History::empty(factors.words(), factors.topics()),
            false => {
                let spread = Spread::gather(corpus, &counts, &factors, &statistics, step)?;
                summary::history(&corpus.periods, settings, &factors, &statistics, &spread, step)?
            }
        };
        counts.scale_rows(|row| 1.0 / corpus.bags.row(row).sum());
        let rows = || Rows { ids: corpus.ids.clone(), slots: corpus.slots.clone(), shares: counts };
        Ok(Self {
            header: Header {
                version: env!("CARGO_PKG_VERSION").into(),
                settings: settings.clone(),
                preparation: corpus.preparation.clone(),
                pipeline: corpus.pipeline.clone(),
                periods: corpus.periods.clone(),
                census: corpus.census.clone(),
                record,
            },
            vocabulary: corpus.vocabulary.clone(),
            word_counts: corpus.word_counts.clone(),
            factors,
            background: state.background,
            sizes: statistics.sizes,
            history,
            rows: (!settings.no_documents).then(rows),
            lexicon: Default::default(),
        })
    }
}

/// Numbers the topics by falling size.
fn order_by_size(factors: Factors, mut statistics: Statistics, counts: &mut SparseRows) -> (Factors, Statistics) {
    let sizes = statistics.sizes.column_sums();
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
    let reorder_counts = || {
        reorder_topics(counts, &order);
        reorder_topics(&mut statistics.cells, &order);
        statistics.sizes = statistics.sizes.select_columns(&order);
        statistics.word_topics = statistics.word_topics.select_columns(&order);
    };
    let (factors, ()) = rayon::join(|| factors.select_topics(&order), reorder_counts);
    (factors, statistics)
}
