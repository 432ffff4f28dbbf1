use fearless_simd::Level;

use super::across;
use super::chain::{Chain, Grain};
use super::counts::{Frozen, WordCounts};
use super::sketch::Sketch;
use super::worker::Worker;
use crate::corpus::Corpus;
use crate::math::random::Stream;
use crate::runtime::{Runtime, Stage};
use crate::testing::{assignments, corpus, distance, topical_corpus, urn};

const SWEEPS: usize = 60_000;
/// Chance alone gives about 0.02.
const CLOSE: f64 = 0.035;
const BETA: f64 = 0.3;

/// Each token's document and word.
fn tokens(corpus: &Corpus) -> Vec<(usize, usize)> {
    let of_row = |row: usize| {
        corpus.documents.bags.row(row).iter().flat_map(move |(word, count)| vec![(row, word); count as usize])
    };
    (0..corpus.documents.bags.rows()).flat_map(of_row).collect()
}

/// p(w, z), from the urns that the Dirichlet priors amount to.
fn joint(corpus: &Corpus, alpha: &[f64], topics: &[usize]) -> f64 {
    let tokens = tokens(corpus);
    let each = || tokens.iter().zip(topics);
    let of_document =
        |row| urn(alpha.to_vec(), each().filter(|token| token.0.0 == row).map(|token| *token.1));
    let of_topic = |topic| {
        urn(
            vec![BETA; corpus.census().words],
            each().filter(|token| *token.1 == topic).map(|token| token.0.1),
        )
    };
    (0..corpus.documents.bags.rows()).map(of_document).chain((0..alpha.len()).map(of_topic)).product()
}

fn state(chain: &Chain) -> Vec<usize> {
    let mut documents: Vec<_> = chain.shards.iter().flat_map(|shard| shard.documents()).collect();
    documents.sort_by_key(|document| document.0.row);
    documents.into_iter().flat_map(|document| document.1).collect()
}

/// How far the states that `next` visits are from the posterior, as seen through `view`.
fn error(
    corpus: &Corpus,
    alpha: &[f64],
    view: fn(&[usize]) -> usize,
    mut next: impl FnMut() -> Vec<usize>,
) -> f64 {
    let (mut exact, mut visits) = (vec![0.0; 256], vec![0.0; 256]);
    assignments(tokens(corpus).len(), alpha.len())
        .for_each(|topics| exact[view(&topics)] += joint(corpus, alpha, &topics));
    (0..SWEEPS).for_each(|_| visits[view(&next())] += 1.0);
    distance(&exact, &visits)
}

fn chain_error(corpus: &Corpus, alpha: &[f64], is_sparse: bool, view: fn(&[usize]) -> usize) -> f64 {
    let runtime = Runtime::default().threads(1);
    let run = || {
        let mut chain = Chain::with_schedule(&corpus.documents, alpha.to_vec(), BETA, 1, usize::MAX, None);
        chain.counts.set_form(is_sparse);
        Ok(error(corpus, alpha, view, || {
            chain.sweep(Grain::Coarse, runtime.step(Stage::Sampling, 0, None)).unwrap();
            state(&chain)
        }))
    };
    runtime.install(run).unwrap()
}

fn whole_state(topics: &[usize]) -> usize {
    topics.iter().fold(0, |code, topic| 2 * code + topic)
}

fn tiny() -> Corpus {
    corpus(&[("a a a b", "", ""), ("b c", "", ""), ("a", "", "")])
}

#[test]
fn visits_match_the_enumerated_posterior() {
    for is_sparse in [false, true] {
        let error = chain_error(&tiny(), &[0.4, 0.9], is_sparse, whole_state);
        assert!(error < CLOSE, "{error}, sparse: {is_sparse}");
    }
}

#[test]
fn visits_match_the_posterior_with_more_topics_than_lanes() {
    let alpha: Vec<f64> = (0..19).map(|topic| 0.02 + 0.01 * f64::from(topic)).collect();
    let view = |topics: &[usize]| {
        4 * topics[0] + 2 * usize::from(topics[0] == topics[1]) + usize::from(topics[1] == topics[3])
    };
    for is_sparse in [false, true] {
        let error = chain_error(&corpus(&[("a a b", "", ""), ("a", "", "")]), &alpha, is_sparse, view);
        assert!(error < CLOSE, "{error}, sparse: {is_sparse}");
    }
}

#[test]
fn a_sampler_that_counts_the_token_itself_fails_that_test() {
    let (corpus, alpha) = (tiny(), [0.4, 0.9]);
    let tokens = tokens(&corpus);
    let plain_error = |has_bug: bool| {
        let (mut topics, mut stream) = (vec![0; tokens.len()], Stream::new(1, 0));
        error(&corpus, &alpha, whole_state, || {
            for (at, &(row, word)) in tokens.iter().enumerate() {
                let weight = |topic: usize| {
                    let others = |own: bool| {
                        (0..tokens.len())
                            .filter(|&other| topics[other] == topic && (own || other != at))
                            .map(|other| tokens[other])
                            .collect::<Vec<_>>()
                    };
                    let (of_row, of_word) = (
                        others(false).iter().filter(|token| token.0 == row).count(),
                        others(has_bug).iter().filter(|token| token.1 == word).count(),
                    );
                    (of_row as f64 + alpha[topic]) * (of_word as f64 + BETA)
                        / (others(false).len() as f64 + 3.0 * BETA)
                };
                topics[at] =
                    usize::from(f64::from(stream.uniforms::<1>()[0]) * (weight(0) + weight(1)) > weight(0));
            }
            topics.clone()
        })
    };
    assert!(plain_error(false) < CLOSE);
    assert!(plain_error(true) > 2.0 * CLOSE);
}

#[test]
fn the_log_joint_is_that_of_the_urns() {
    let (corpus, alpha) = (tiny(), [0.4, 0.9, 0.2]);
    for is_sparse in [false, true] {
        let mut chain = Chain::with_schedule(&corpus.documents, alpha.to_vec(), BETA, 3, 1, None);
        chain.counts.set_form(is_sparse);
        assert!((chain.log_joint() - joint(&corpus, &alpha, &state(&chain)).ln()).abs() < 1e-9);
    }
}

#[test]
fn batches_reach_the_likelihood_of_the_sequential_chain() {
    let (corpus, runtime) = (topical_corpus(1200), Runtime::default().threads(1));
    let likelihood = |batches: usize, is_sparse: bool| {
        let of_seed = |seed: u64| {
            let mut chain = Chain::with_schedule(&corpus.documents, vec![0.1; 6], 0.01, seed, batches, None);
            chain.counts.set_form(is_sparse);
            (0..100)
                .for_each(|_| chain.sweep(Grain::Coarse, runtime.step(Stage::Sampling, 0, None)).unwrap());
            chain.log_joint() / corpus.census().tokens as f64
        };
        runtime.install(|| Ok((1..=4).map(of_seed).sum::<f64>() / 4.0)).unwrap()
    };
    let sequential = likelihood(usize::MAX, false);
    for is_sparse in [false, true] {
        let batched = likelihood(8, is_sparse);
        assert!((batched - sequential).abs() < 0.02, "{batched} for {sequential}");
    }
}

#[test]
fn fine_sweeps_end_nearer_to_the_sequential_chain_than_coarse_ones() {
    let (corpus, runtime) = (topical_corpus(1500), Runtime::default().threads(1));
    let likelihood = |batches: usize, grain: Grain| {
        let mut chain = Chain::with_schedule(&corpus.documents, vec![0.5; 60], 0.01, 1, batches, None);
        let sweep = |_| {
            chain.sweep(grain, runtime.step(Stage::Sampling, 0, None)).unwrap();
            chain.log_joint() / corpus.census().tokens as f64
        };
        runtime
            .install(|| Ok((0..100).map(sweep).collect::<Vec<_>>()[50..].iter().sum::<f64>() / 50.0))
            .unwrap()
    };
    let sequential = likelihood(usize::MAX, Grain::Coarse);
    let [coarse, fine] = [Grain::Coarse, Grain::Fine].map(|grain| (likelihood(1, grain) - sequential).abs());
    assert!(3.0 * fine < coarse, "{fine} and {coarse}");
}

#[test]
fn counts_become_lists_only_while_words_are_in_few_topics() {
    let corpus = topical_corpus(1500);
    let runtime = Runtime::default();
    let mut chain = Chain::new(&corpus.documents, vec![0.01; 256], 0.001, 1, None);
    let mut is_sparse_after = |sweeps: usize, prior: f64| {
        (chain.alpha, chain.beta) = (vec![prior; 256], prior);
        (0..sweeps).for_each(|_| chain.sweep(Grain::Coarse, runtime.step(Stage::Sampling, 0, None)).unwrap());
        let before = chain.log_joint();
        chain.choose_form();
        assert_eq!(chain.log_joint(), before);
        matches!(chain.counts, WordCounts::Sparse(_))
    };
    assert!(!is_sparse_after(0, 0.001));
    assert!(is_sparse_after(40, 0.001));
    assert!(!is_sparse_after(3, 50.0));
}

#[test]
fn learned_priors_maximise_the_likelihood() {
    let (corpus, runtime) = (topical_corpus(300), Runtime::default());
    let mut chain = Chain::new(&corpus.documents, vec![0.3; 4], 0.05, 1, None);
    (0..30).for_each(|_| chain.sweep(Grain::Coarse, runtime.step(Stage::Sampling, 0, None)).unwrap());
    for _ in 0..20 {
        chain.learn_alpha();
        chain.learn_beta();
    }
    let (best, alpha, beta) = (chain.log_joint(), chain.alpha[0], chain.beta);
    for (alpha_change, beta_change) in [(1.05, 1.0), (0.95, 1.0), (1.0, 1.05), (1.0, 0.95)] {
        (chain.alpha[0], chain.beta) = (alpha * alpha_change, beta * beta_change);
        assert!(chain.log_joint() < best);
    }
}

#[test]
fn lists_of_many_topics_give_the_likelihood_of_whole_rows() {
    let (corpus, runtime) = (topical_corpus(600), Runtime::default().threads(1));
    // With these priors words stay in dozens of topics, and many draws fall outside their lists.
    let likelihood = |is_sparse: bool| {
        let mut chain = Chain::with_schedule(&corpus.documents, vec![0.3; 70], 0.2, 1, 4, None);
        chain.counts.set_form(is_sparse);
        let sweep = |_| {
            chain.sweep(Grain::Coarse, runtime.step(Stage::Sampling, 0, None)).unwrap();
            chain.log_joint() / corpus.census().tokens as f64
        };
        (0..300).map(sweep).collect::<Vec<_>>()[200..].iter().sum::<f64>() / 100.0
    };
    let (dense, sparse) = runtime.install(|| Ok((likelihood(false), likelihood(true)))).unwrap();
    assert!((dense - sparse).abs() < 0.02, "{sparse} for {dense}");
}

#[test]
fn a_sketch_gives_each_planted_topic_its_own_under_any_seed() {
    let (corpus, runtime) = (topical_corpus(1200), Runtime::default());
    for seed in 1..=5 {
        let sketch = Sketch::new(&corpus.documents, 4, seed, runtime.step(Stage::Sampling, 0, None)).unwrap();
        let chain = Chain::new(&corpus.documents, vec![0.1; 4], 0.01, seed, Some(&sketch));
        let mut tokens = [[0; 4]; 4];
        for (word, spelling) in corpus.vocabulary.iter().enumerate() {
            let planted: usize = spelling[1..2].parse().unwrap();
            chain.counts.for_each(word, |topic, count| tokens[planted][topic] += count);
        }
        for (planted, own) in tokens.iter().enumerate() {
            let topic = (0..4).max_by_key(|&topic| own[topic]).unwrap();
            let of_topic: usize = tokens.iter().map(|row| row[topic]).sum();
            assert!(10 * own[topic] > 9 * of_topic.max(own.iter().sum()), "{planted} of {tokens:?}");
        }
    }
}

#[test]
fn a_sketch_of_more_topics_than_words_still_places_every_token() {
    for corpus in [tiny(), corpus(&[("a", "", ""), ("b", "", "")])] {
        let runtime = Runtime::default();
        let sketch = Sketch::new(&corpus.documents, 40, 1, runtime.step(Stage::Sampling, 0, None)).unwrap();
        let chain = Chain::new(&corpus.documents, vec![0.1; 40], 0.01, 1, Some(&sketch));
        assert_eq!(chain.totals.iter().sum::<i64>() as u64, corpus.census().tokens);
    }
}

#[test]
fn documents_across_a_vector_draw_as_a_plain_sampler_would() {
    let texts = ["a a b", "a a a", "b c c", "a b c", "c c", "a c", "b b", "b c", "a b", "a", "c"];
    let corpus = corpus(&texts.map(|text| (text, "", "")));
    let tokens = tokens(&corpus);
    for topics in [3, 21] {
        let alpha: Vec<f64> =
            (1..=topics).map(|topic| f64::from(topic) / f64::from(topics * topics)).collect();
        let mut chain = Chain::with_schedule(&corpus.documents, alpha.clone(), BETA, 1, 1, None);
        assert!(across::suits(alpha.len(), &chain.shards[0]));
        let (first, start) = (chain.shards[0].tokens.clone(), state(&chain));
        let own = |row: usize| (0..tokens.len()).filter(|&at| tokens[at].0 == row).collect::<Vec<_>>();
        // A document's tokens move in turn, while all others and n[k] stay as they were.
        let chance = |row: usize, ends: &[usize]| {
            let mut now = start.clone();
            let draw = |(at, &end): (usize, &usize)| {
                let weight = |topic: usize| {
                    let others = || (0..tokens.len()).filter(|&other| other != at && now[other] == topic);
                    (others().filter(|&other| tokens[other].0 == row).count() as f64 + alpha[topic])
                        * (others().filter(|&other| tokens[other].1 == tokens[at].1).count() as f64 + BETA)
                        / (start.iter().filter(|&&old| old == topic).count() as f64 + 3.0 * BETA)
                };
                let chance = weight(end) / (0..alpha.len()).map(weight).sum::<f64>();
                now[at] = end;
                chance
            };
            own(row).into_iter().zip(ends).map(draw).product::<f64>()
        };
        let view = |ends: &[usize]| 2 * ends[ends.len() - 1] + usize::from(ends[0] == ends[ends.len() / 2]);
        let (mut worker, mut visits) = (Worker::default(), vec![[0.0; 42]; texts.len()]);
        let frozen =
            Frozen { counts: &chain.counts, totals: &chain.totals, alpha: &alpha, beta: BETA as f32 };
        for trial in 0..SWEEPS {
            let shard = &mut chain.shards[0];
            shard.tokens.clone_from(&first);
            worker.sample(Level::new(), shard, &frozen, Stream::new(1, trial));
            for (document, ends) in shard.documents() {
                visits[document.row as usize][view(&ends.collect::<Vec<_>>())] += 1.0;
            }
        }
        for (row, visits) in visits.iter().enumerate() {
            let mut exact = [0.0; 42];
            assignments(own(row).len(), alpha.len())
                .for_each(|ends| exact[view(&ends)] += chance(row, &ends));
            assert!(distance(&exact, visits) < 0.015, "{:?} with {topics} topics", texts[row]);
        }
    }
}
