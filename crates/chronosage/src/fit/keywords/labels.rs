//! Keyword topics with labels for some rows. Those guide the topics and, held back in turn, show how well they do.

use super::grow::Ground;
use super::seeds::Label;
use crate::corpus::{Corpus, Documents, LevelFinder};
use crate::error::{Error, Result, quoted_list};
use crate::fit::estimate::Estimate;
use crate::fit::job::Job;
use crate::fit::naive_bayes::{correct, deal};
use crate::math::blocks::flat;
use crate::math::{SparseRow, SparseRows, best};
use crate::model::document::Rule;
use crate::model::factors::Factors;

/// Smaller parts of a document are left out of its shares.
const TRACE: f32 = 1e-3;

pub fn estimate_with_labels(corpus: &Corpus, job: Job) -> Result<Estimate> {
    let documents = &corpus.documents;
    let labels = labels_of(corpus, job)?;
    let ground = Ground::new(documents, &labels, job);
    let grown = ground.grow(&labels)?;
    let free = ground.free_topics(&grown)?;
    let mut estimate = ground.estimate(&grown, &free);

    let folds = deal(corpus, job.plan.seed);
    let predict = |fold: &Vec<usize>| {
        let mut rest = labels.clone();
        fold.iter().for_each(|&document| rest[document] = None);
        Ok(shares(&ground.estimate(&ground.grow(&rest)?, &free).factors, documents, fold, job))
    };
    let parts: Vec<SparseRows> = folds.iter().map(predict).collect::<Result<_>>()?;
    let held_back = SparseRows::scatter(documents.len(), &parts, &|fold, place| folds[fold][place] as u32);

    let named = job.outline.keywords.len();
    let has_others = labels.contains(&Some(Label::Other));
    let is_hit =
        |&&document: &&usize| labels[document] == Some(guess(held_back.row(document), named, has_others));
    let tried = || folds.iter().flatten();
    estimate.record.cross_validated_accuracy =
        Some(tried().filter(is_hit).count() as f64 / tried().count().max(1) as f64);

    if job.grid().periods() > 0 && documents.usable().any(|document| labels[document].is_none()) {
        // A row of none of the codebook's topics is taken to be of the free one that it has most of.
        let class = |document: usize| match labels[document]? {
            Label::Topic(topic) => Some(topic as u32),
            Label::Other => Some(largest(held_back.row(document), named..job.plan.topics).0 as u32),
        };
        let classes: Vec<Option<u32>> = (0..documents.len()).map(class).collect();
        let all = shares(&estimate.factors, documents, &Vec::from_iter(0..documents.len()), job);
        estimate.correction = Some(correct(documents, &classes, &all, &held_back, job.grid()));
    }
    Ok(estimate)
}

/// By document. A label is a topic's name, in any letter case.
fn labels_of(corpus: &Corpus, job: Job) -> Result<Vec<Option<Label>>> {
    let names: Vec<String> = job.outline.keywords.iter().map(|topic| topic.name.clone()).collect();
    let finder = LevelFinder::new(&names);
    let of_class: Vec<Label> =
        corpus.classes.iter().map(|class| finder.find(class).map_or(Label::Other, Label::Topic)).collect();
    let others: Vec<&String> = corpus.classes.iter().filter(|class| finder.find(class).is_none()).collect();

    let unknown = format!("the labels {} name no topic of the keywords", quoted_list(&others));
    if others.len() == of_class.len() {
        return Err(Error::Corpus(format!("{unknown}, which are {}", quoted_list(&names))));
    } else if !others.is_empty() && job.plan.topics == names.len() {
        return Err(Error::Corpus(format!("{unknown}, and -k leaves no free one for them")));
    } else if !others.is_empty() {
        job.runtime.note(&format!("Since {unknown}, their rows go to the free topics."));
    }
    let unlabelled: Vec<&String> = names
        .iter()
        .enumerate()
        .filter(|entry| !of_class.contains(&Label::Topic(entry.0)))
        .map(|entry| entry.1)
        .collect();
    if !unlabelled.is_empty() {
        let problem = "so the labels correct its share to about nothing; check the spelling";
        job.runtime.note(&format!("No row is labelled {}, {problem}.", quoted_list(&unlabelled)));
    }
    Ok(corpus.labels.iter().map(|class| Some(of_class[(*class)? as usize])).collect())
}

/// n[d,k] of some documents.
fn shares(factors: &Factors, documents: &Documents, chosen: &[usize], job: Job) -> SparseRows {
    let bags = SparseRows::from_rows(chosen.iter().map(|&document| documents.bags.row(document)));
    let mut table = SparseRows::default();
    let stratum = |place: usize| documents.stratum(chosen[place]);
    factors.solve_each(
        job.runtime.level,
        Rule::settling(job.plan.model),
        &bags,
        &stratum,
        &mut |place, counts| {
            (table.rows()..place).for_each(|_| table.end_row());
            table.push_row(flat(counts).iter().copied().enumerate().filter(|entry| entry.1 > TRACE));
        },
    );
    (table.rows()..chosen.len()).for_each(|_| table.end_row());
    table
}

fn largest(counts: SparseRow, topics: std::ops::Range<usize>) -> (usize, f32) {
    best(topics.map(|topic| (topic, counts.get(topic))), 1)[0]
}

/// The largest of the `named` topics, unless some rows are labelled as none of them and a free one is larger.
fn guess(counts: SparseRow, named: usize, has_others: bool) -> Label {
    let (topic, count) = largest(counts, 0..named);
    let is_other = has_others && counts.iter().any(|(free, size)| free >= named && size > count);
    if is_other { Label::Other } else { Label::Topic(topic) }
}
