//! Figures worked out by hand.

use chronosage::{Contest, Evaluation, Quality, Texts};

use super::*;

fn figure(quality: &Quality, metric: &str) -> Option<f32> {
    quality.metrics.iter().find(|row| row.metric == metric).unwrap().value
}

fn against<'a>(model: &'a Model, reference: &[&str]) -> Quality<'a> {
    let records: Vec<_> = reference.iter().map(|&text| Record { text, ..Record::default() }).collect();
    model
        .evaluate(
            with(Evaluation::default(), |evaluation| evaluation.reference = Some(Texts::records(&records))),
            &Runtime::default(),
        )
        .unwrap()
}

/// One topic of four words.
fn four_words() -> Model {
    fit(&rows(&[("ant bee cat dog", "2001")]), "year", 1)
}

#[test]
fn pmi_equals_values_worked_out_by_hand() {
    let model = four_words();
    // Of five documents, ant is in 3, bee in 2 and cat in 2; ant and bee meet in 2, ant and cat in 1. Dog is absent.
    let quality = against(&model, &["Ant bee ant", "ant bee", "ant cat", "cat", "eel", ""]);
    let (ant_bee, ant_cat) = ((5.0f32 * 2.0 / 6.0).ln(), (5.0f32 / 6.0).ln());
    let npmi = (ant_bee / 2.5f32.ln() + ant_cat / 5.0f32.ln() - 1.0) / 3.0;
    for (metric, expected) in
        [("pmi_median", ant_cat), ("npmi_mean", npmi), ("pair_coverage", 0.5), ("diversity", 1.0)]
    {
        assert!((figure(&quality, metric).unwrap() - expected).abs() < 1e-6, "{metric}");
    }
}

#[test]
fn absent_words_and_pairs_that_never_meet_are_said_in_words() {
    let model = four_words();
    let absent = against(&model, &["eel fox"]);
    assert_eq!(
        ["pmi_median", "npmi_mean", "pair_coverage"].map(|metric| figure(&absent, metric)),
        [None, None, Some(0.0)]
    );
    assert!(absent.notes[0].contains("No pair could be scored"));
    let apart = against(&model, &["ant", "bee", "cat", "dog ant"]);
    assert_eq!(figure(&apart, "pmi_median"), None);
    assert!(apart.notes[0].contains("only 17% of the scored pairs ever meet"));
}

#[test]
fn the_recorded_figures_are_those_of_the_training_text() {
    let rows = story(300);
    let model = fit(&rows, "year", 2);
    let recorded = model.evaluate(Evaluation::default(), &Runtime::default()).unwrap();
    assert_eq!(
        recorded.metrics,
        against(&model, &rows.iter().map(|row| &row.0[..]).collect::<Vec<_>>()).metrics
    );
    assert!(recorded.notes[0].contains("training text"));
}

#[test]
fn equally_likely_words_have_their_number_as_perplexity() {
    let held = rows(&[("ant dog dog eel cat", "2001")]);
    let (model, held) = (four_words(), records(&held));
    let quality = model.evaluate(
        with(Evaluation::default(), |evaluation| evaluation.held_out = Some(Texts::records(&held))),
        &Runtime::default(),
    );
    assert!((figure(&quality.unwrap(), "perplexity").unwrap() - 4.0).abs() < 1e-4);
}

#[test]
fn time_helps_only_where_words_change() {
    let verdict = |rows: &Rows| {
        let contest = with(Contest::default(), |contest| {
            contest.topics = vec![1, 2, 4];
            contest.runs = 2;
        });
        let found =
            read(rows, "year").unwrap().compare(&contest, None, &Runtime::default(), &|_| ()).unwrap();
        (found.recommended_topics, found.time_helps.unwrap())
    };
    let mut rows = story(6000);
    assert_eq!(verdict(&rows), (2, true));
    rows.iter_mut().enumerate().for_each(|(at, row)| row.1 = (1990 + at % 10).to_string());
    assert_eq!(verdict(&rows), (2, false));
}
