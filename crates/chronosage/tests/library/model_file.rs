//! A model file opens whole, or says what is wrong with it.

use std::sync::LazyLock;

use chronosage::{Evaluation, Figure, Report, Selection, StopWords};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const FIXTURE: &[u8] = include_bytes!("../fixtures/format-1/story.model");

static TODAYS: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let (rows, papers) = papers(300);
    fit_by_paper(&rows, &papers).to_bytes()
});

/// Asks for everything. An error is an answer; a panic is not.
fn query(model: &Model) {
    let (all, runtime, text) =
        (Selection::default(), Runtime::default().threads(1), rows(&[("wheat telegraph wire", "1991")]));
    let _ = (
        model.topics(all, None),
        model.timeline(all),
        model.periods(None),
        model.trends(all),
        model.changes(all),
        model.info(),
    );
    let _ = (
        model.word(&["wheat"], all),
        model.documents(all).map(Iterator::count),
        model.word_probabilities(None),
    );
    let _ = (
        model.evaluate(Evaluation::default(), &runtime),
        model.transform(Texts::records(&records(&text)), &runtime),
    );
    let _ = (model.report(Report::default(), &runtime), model.plot(Figure::Changes, all, &[""; 0]));
    let _ = (model.eras(all), model.story(all));
    let _ = (
        model.differences(None, all),
        model.distance(&[""; 0], all),
        model.effects(&["paper"], None, all, &runtime),
    );
    let _ = (
        model.trends_at_fixed_mix("paper", None, all, &runtime),
        model.level("Post", &runtime).map(|own| own.story(all).is_ok()),
    );
    let _ = model.clone().retest(&runtime);
}

#[test]
fn the_fixture_opens_whole() {
    let model = Model::from_bytes(FIXTURE).unwrap();
    assert_eq!((model.census().documents, model.topic_count(), model.period_labels().len()), (300, 2, 10));
    let mut changed: Vec<_> =
        model.changes(Selection::default()).unwrap().iter().map(|row| (row.word, row.direction)).collect();
    changed.sort_unstable();
    assert_eq!(
        changed,
        [("internet", chronosage::Direction::Rise), ("telegraph", chronosage::Direction::Fall)]
    );
    assert_eq!(model.documents(Selection::top(1)).unwrap().count(), 300);
    let again = Model::from_bytes(&model.to_bytes()).unwrap();
    assert_eq!((again.info(), again.preparation()), (model.info(), model.preparation()));
    assert_eq!(again.word_probabilities(Some(3)).unwrap(), model.word_probabilities(Some(3)).unwrap());
}

#[test]
fn an_own_stop_list_stays_in_the_preparation() {
    let own = StopWords::List(vec!["cable".into(), "wheat".into()]);
    let preparation = with(Preparation::default(), |preparation| preparation.stop_words = own.clone());
    let corpus = Corpus::from_records(records(&story(30)), &preparation, &Runtime::default()).unwrap();
    let model = Model::fit(&corpus, &Settings::default(), &Runtime::default()).unwrap();
    let opened = Model::from_bytes(&model.to_bytes()).unwrap();
    let released = Model::from_bytes(include_bytes!("../fixtures/format-1/lda.model")).unwrap();
    for kept in [corpus.preparation(), model.preparation(), opened.preparation(), released.preparation()] {
        assert_eq!(kept.stop_words, own);
    }
    assert_eq!(Model::from_bytes(FIXTURE).unwrap().preparation().stop_words, StopWords::Usual);
}

#[test]
fn a_file_from_a_newer_format_says_so() {
    let mut bytes = FIXTURE.to_vec();
    bytes[16] = Model::FORMAT as u8 + 1;
    assert!(Model::from_bytes(&bytes).unwrap_err().to_string().contains("upgrade chronosage"));
}

#[test]
fn a_model_holds_no_text_and_can_leave_out_the_rows() {
    let rows = story(300);
    let bytes = fit(&rows, "year", 2).to_bytes();
    assert!(!bytes.windows(20).any(|window| window == &rows[0].0.as_bytes()[..20]));
    let settings = with(settings(ModelKind::Chronosage, 2), |settings| settings.no_documents = true);
    let lean = Model::fit(&read(&rows, "year").unwrap(), &settings, &Runtime::default()).unwrap();
    assert!(lean.to_bytes().len() < bytes.len() && lean.documents(Selection::default()).is_err());
}

/// Rows of `story`, in groups of three.
fn fit_in_groups(settings: &Settings) -> Model {
    let rows = story(900);
    let groups: Vec<String> = (0..rows.len()).map(|row| (row / 3).to_string()).collect();
    let records = records(&rows).into_iter().zip(&groups).map(|(record, group)| Record { group, ..record });
    let corpus = Corpus::from_records(records, &by("year"), &Runtime::default()).unwrap();
    Model::fit(&corpus, settings, &Runtime::default()).unwrap()
}

#[test]
fn a_file_gives_the_model_that_was_saved_and_has_the_counts_to_test_it_again() {
    let all = Selection::default();
    let is_close = |a: f32, b: f32| (a - b).abs() <= 0.01 * b.abs();
    let kinds = [ModelKind::Chronosage, ModelKind::Sage, ModelKind::Lda, ModelKind::NaiveBayes];
    let paper = with(settings(ModelKind::Chronosage, 2), |settings| settings.paper = true);
    for settings in kinds.map(|kind| settings(kind, 2)).into_iter().chain([paper]) {
        let fitted = fit_in_groups(&settings);
        let mut opened = Model::from_bytes(&fitted.to_bytes()).unwrap();
        assert!(opened.to_bytes() == fitted.to_bytes());
        assert_eq!(opened.topics(all, None).unwrap(), fitted.topics(all, None).unwrap());
        assert_eq!(opened.word(&["internet"], all).unwrap(), fitted.word(&["internet"], all).unwrap());

        opened.retest(&Runtime::default()).unwrap();
        let (again, first) = (opened.changes(all).unwrap(), fitted.changes(all).unwrap());
        assert!(again.len() == first.len() && first.len() >= 2, "{settings:?}");
        for (again, first) in again.iter().zip(&first) {
            assert_eq!(
                (again.word, again.topic, again.direction),
                (first.word, first.topic, first.direction)
            );
            assert!(is_close(again.evidence, first.evidence) && is_close(again.size, first.size));
        }
        let listed = |model: &Model| -> Vec<String> {
            model.timeline(all).unwrap().iter().map(|row| format!("{} {}", row.period, row.word)).collect()
        };
        assert_eq!(listed(&opened), listed(&fitted));
        assert_eq!(opened.trends(all).unwrap(), fitted.trends(all).unwrap());
        assert_eq!(opened.periods(None).unwrap(), fitted.periods(None).unwrap());
    }
}

#[test]
fn a_format_1_model_keeps_its_word_lists_and_says_that_it_has_no_counts() {
    let first = Model::from_bytes(FIXTURE).unwrap();
    let mut saved_again = Model::from_bytes(&first.to_bytes()).unwrap();
    let quality =
        |model: &Model| format!("{:?}", model.evaluate(Evaluation::default(), &Runtime::default()).unwrap());
    assert_eq!(quality(&saved_again), quality(&first));
    assert!(saved_again.retest(&Runtime::default()).unwrap_err().to_string().contains("fit it again"));
}

proptest! {
    // PROPTEST_CASES turns these into a long fuzzing run.
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_cut_or_flipped_file_is_damaged(at in 0..FIXTURE.len(), bit in 0..8u8) {
        let mut flipped = FIXTURE.to_vec();
        flipped[at] ^= 1 << bit;
        for bytes in [&FIXTURE[..at], &flipped] {
            prop_assert!(Model::from_bytes(bytes).unwrap_err().to_string().contains("damaged"));
        }
    }

    #[test]
    fn a_file_with_a_true_checksum_and_false_content_never_panics(
        is_todays in any::<bool>(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![any::<u8>(), b'0'..=b'9', Just(0), Just(0x7f), Just(0xff)]), 1..4),
    ) {
        let mut bytes = if is_todays { TODAYS.clone() } else { FIXTURE.to_vec() };
        edits.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes[32..]) = byte);
        let sum = crc32fast::hash(&bytes[32..]);
        bytes[20..24].copy_from_slice(&sum.to_le_bytes());
        Model::from_bytes(&bytes).iter().for_each(query);
    }
}
