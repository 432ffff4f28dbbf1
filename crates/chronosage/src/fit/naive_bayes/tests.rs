use super::chain::{Chain, Priors};
use crate::corpus::Corpus;
use crate::math::random::Stream;
use crate::runtime::{Runtime, Stage};
use crate::settings::Sampler;
use crate::testing::{assignments, corpus, distance, urn};

const PRIORS: Priors = Priors { alpha: 1.0, beta: 0.5, background: 0.0, weight: 1.0 };
const SWEEPS: usize = 100_000;
const CLOSE: f64 = 0.02;

fn five_texts(labels: [&str; 5]) -> Corpus {
    let texts = ["a a a", "a a b", "b b c c", "c c c", "a b c"];
    corpus(&texts.into_iter().zip(labels).map(|(text, label)| (text, "", label)).collect::<Vec<_>>())
}

fn code(classes: &[usize]) -> usize {
    classes.iter().rev().fold(0, |code, class| 2 * code + class)
}

/// p(w, z) for each [`code`], and zero where a label says otherwise.
fn enumerate(corpus: &Corpus, priors: Priors) -> Vec<f64> {
    let joint = |classes: Vec<usize>| {
        let words = |class: usize| {
            let bags = corpus.documents.bags.iter().zip(&classes).filter(move |entry| *entry.1 == class);
            bags.flat_map(|entry| entry.0.iter()).flat_map(|(word, count)| vec![word; count as usize])
        };
        let betas: Vec<f64> =
            priors.by_word(&corpus.documents.word_counts).into_iter().map(f64::from).collect();
        let agrees = corpus
            .labels
            .iter()
            .zip(&classes)
            .all(|(label, &class)| label.is_none_or(|label| label as usize == class));
        f64::from(u8::from(agrees))
            * urn(vec![1.0; 2], classes.iter().copied())
            * urn(betas.clone(), words(0))
            * urn(betas, words(1))
    };
    assignments(5, 2).map(joint).collect()
}

fn visits(corpus: &Corpus, priors: Priors, sampler: Sampler) -> Vec<f64> {
    let runtime = Runtime::default().threads(1);
    let run = || {
        let (mut chain, mut visits) =
            (Chain::new(corpus, &corpus.labels, 2, priors, sampler, 1), vec![0.0; 32]);
        let mut classes: Vec<usize> =
            (0..5).map(|row| corpus.labels.get(row).copied().flatten().unwrap_or(0) as usize).collect();
        for _ in 0..SWEEPS {
            chain.sweep(runtime.step(Stage::Sampling, 0, None))?;
            chain
                .free
                .iter()
                .zip(&chain.classes)
                .for_each(|(&row, &class)| classes[row as usize] = class.into());
            visits[code(&classes)] += 1.0;
        }
        Ok(visits)
    };
    runtime.install(run).unwrap()
}

fn first_two_together(weights: &[f64]) -> f64 {
    weights
        .iter()
        .enumerate()
        .filter(|entry| entry.0 & 1 == entry.0 >> 1 & 1)
        .map(|entry| entry.1)
        .sum::<f64>()
        / weights.iter().sum::<f64>()
}

#[test]
fn both_samplers_match_the_enumerated_posterior() {
    let (unlabelled, labelled) = (five_texts([""; 5]), five_texts(["x", "", "", "y", ""]));
    assert!((first_two_together(&enumerate(&unlabelled, PRIORS)) - 0.8517).abs() < 1e-4);
    for sampler in [Sampler::Collapsed, Sampler::Uncollapsed] {
        assert!(
            (first_two_together(&visits(&unlabelled, PRIORS, sampler)) - 0.8517).abs() < 0.006,
            "{sampler:?}"
        );
        for priors in [PRIORS, Priors { beta: 0.1, background: 0.7, ..PRIORS }] {
            for corpus in [&unlabelled, &labelled] {
                // Without labels the two classes swap slowly, so mirror images are counted together.
                let fold = |weights: Vec<f64>| {
                    (0..32).map(|code| weights[code] + weights[31 - code]).collect::<Vec<_>>()
                };
                let error =
                    distance(&fold(enumerate(corpus, priors)), &fold(visits(corpus, priors, sampler)));
                assert!(error < CLOSE, "{error} for {sampler:?}");
            }
        }
    }
}

#[test]
fn plain_powers_fail_that_test() {
    let (corpus, mut stream) = (five_texts([""; 5]), Stream::new(1, 0));
    let (mut classes, mut visits) = ([0; 5], vec![0.0; 32]);
    for _ in 0..SWEEPS {
        for row in 0..5 {
            let weight = |class: usize| {
                let others = || {
                    (0..5)
                        .filter(|&other| other != row && classes[other] == class)
                        .map(|other| corpus.documents.bags.row(other))
                };
                let chance = |word| {
                    (others().map(|bag| bag.get(word)).sum::<f32>() + 0.5)
                        / (others().map(|bag| bag.sum()).sum::<f32>() + 1.5)
                };
                (others().count() as f32 + 1.0)
                    * corpus
                        .documents
                        .bags
                        .row(row)
                        .iter()
                        .map(|(word, count)| chance(word).powf(count))
                        .product::<f32>()
            };
            classes[row] = usize::from(stream.uniforms::<1>()[0] * (weight(0) + weight(1)) > weight(0));
        }
        visits[code(&classes)] += 1.0;
    }
    assert!(first_two_together(&visits) > 0.8517 + 0.03);
    assert!(distance(&enumerate(&corpus, PRIORS), &visits) > 3.0 * CLOSE);
}

#[test]
fn the_log_joint_is_that_of_the_urns() {
    let corpus = five_texts(["x", "x", "y", "y", "x"]);
    let chain = Chain::new(&corpus, &corpus.labels, 2, PRIORS, Sampler::Collapsed, 1);
    let exact: f64 = enumerate(&corpus, PRIORS).iter().sum();
    assert!((chain.counts.log_joint(1.0, &chain.betas) - exact.ln()).abs() < 1e-9);
}
