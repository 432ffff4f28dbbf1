//! A second opinion on the changes of a fit as published.
//!
//! The published start often leaves two subjects in one topic. As their shares drift, each of their words seems to
//! change, with strong evidence. The default start parts them, so a change is kept only if a default fit finds it too.

use foldhash::HashSet;

use crate::math::best;
use crate::model::Model;
use crate::plan::START_SWEEPS;
use crate::settings::{ModelKind, Settings};

/// Those of the default fit, if this model needs one.
pub fn settings(model: &Model) -> Option<Settings> {
    let Settings { model: kind, paper, topics, seed, sweeps, .. } = *model.settings();
    let is_needed = paper && kind != ModelKind::NaiveBayes && !model.findings.changes.is_empty();
    // One who asks for a short run does not want a long one after it.
    let sweeps = sweeps.filter(|&sweeps| sweeps < *START_SWEEPS.end());
    is_needed.then(|| Settings { topics, seed, sweeps, no_documents: true, ..Settings::default() })
}

/// Keeps the changes that the witness lists in the topic that has most of their topic's listed words.
pub fn confirm(model: &mut Model, witness: &Model) {
    let twin = |list: &Vec<usize>| {
        let mut parts = vec![0.0; witness.topic_count()];
        for &word in list {
            let counts = witness.word_topics(word);
            let total = counts.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            parts.iter_mut().zip(counts).for_each(|(part, count)| *part += count / total);
        }
        best(parts.into_iter().enumerate(), 1)[0].0
    };
    let twins: Vec<usize> = model.usual_lists().iter().map(twin).collect();
    let confirmed: HashSet<_> =
        witness.findings.changes.iter().map(|change| (change.topic, change.word)).collect();
    model.findings.changes.retain(|change| confirmed.contains(&(twins[change.topic], change.word)));
}
