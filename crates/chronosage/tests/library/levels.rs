//! A fit with levels, and each level's part of it.

use std::sync::mpsc::channel;

use chronosage::Selection;

use super::*;

#[test]
fn each_level_has_probabilities_of_its_own_that_add_up_to_one() {
    let (rows, papers) = papers(1200);
    let model = fit_by_paper(&rows, &papers);
    assert_eq!(model.levels(), ["Post", "Times", "Courier"]);
    let maize = model.vocabulary().position(|word| word == "maize").unwrap();

    for name in model.levels() {
        let level = model.level(name, &Runtime::default()).unwrap();
        for period in 0..10 {
            let table = level.word_probabilities(Some(period)).unwrap();
            table.rows().for_each(|topic| assert!((topic.iter().sum::<f32>() - 1.0).abs() < 1e-4));
            let expected = if name == "Post" { 0.1..0.15 } else { 0.0..0.01 };
            assert!(expected.contains(&table.row(0).unwrap()[maize]), "{name} in {period}");
        }
    }
}

#[test]
fn a_text_is_read_by_its_level_as_by_the_model_of_that_level() {
    let (rows, papers) = papers(1200);
    let model = fit_by_paper(&rows, &papers);
    let new = self::rows(&[("maize wire corn", "1993"); 3]);
    let (records, columns) = (records(&new), [Column { name: "paper", cells: &[" TIMES", "Sun", ""] }]);
    let (sender, notes) = channel();
    let runtime = Runtime::default().on_note(move |line| sender.send(line.to_owned()).unwrap());

    let shares = model.transform(Texts::records(&records).with_columns(&columns), &runtime).unwrap();
    let note = notes.try_recv().unwrap();
    assert!(
        note.starts_with("1 row has no \"paper\", and 1 row has a \"paper\" that")
            && note.contains("\"Sun\"")
    );
    assert_eq!(shares.row(1), shares.row(2));
    assert_ne!(shares.row(0), shares.row(1));

    let by_times =
        model.level("times", &runtime).unwrap().transform(Texts::records(&records), &runtime).unwrap();
    assert!((by_times.row(0).unwrap()[0] - shares.row(0).unwrap()[0]).abs() < 1e-5);
}

#[test]
fn a_level_has_the_counts_and_the_evidence_of_its_text_fitted_alone() {
    let (rows, papers) = papers(2400);
    let level = fit_by_paper(&rows, &papers).level("Post", &Runtime::default()).unwrap();
    let own = rows.iter().zip(&papers).filter(|entry| *entry.1 == "Post").map(|entry| entry.0.clone());
    let alone = fit(&own.collect(), "year", 2);

    assert_eq!(level.census().period_tokens, alone.census().period_tokens);
    assert_eq!(level.census().period_documents, alone.census().period_documents);
    let all = Selection::default();
    for (ours, theirs) in level.trends(all).unwrap().iter().zip(alone.trends(all).unwrap()) {
        assert!((ours.high.unwrap() - theirs.high.unwrap()).abs() < 2e-3);
    }
    let (ours, theirs) = (level.changes(all).unwrap(), alone.changes(all).unwrap());
    assert_eq!(ours.len(), 2);
    for (ours, theirs) in ours.iter().zip(theirs) {
        assert!(ours.word == theirs.word && (ours.evidence / theirs.evidence - 1.0).abs() < 0.05);
    }
}

#[test]
fn the_file_keeps_the_levels_and_one_level_can_be_saved() {
    let (rows, papers) = papers(600);
    let (model, all, runtime) = (fit_by_paper(&rows, &papers), Selection::default(), Runtime::default());
    let mut opened = Model::from_bytes(&model.to_bytes()).unwrap();
    assert!(opened.to_bytes() == model.to_bytes());
    assert_eq!(
        opened.distance(&["Post", "Times"], all).unwrap(),
        model.distance(&["Times", "Post"], all).unwrap()
    );

    opened.retest(&runtime).unwrap();
    let words = |model: &Model| {
        let mut words =
            Vec::from_iter(model.differences(None, all).unwrap().iter().map(|row| row.word.to_owned()));
        words.sort();
        words.dedup();
        words
    };
    assert_eq!(words(&model), ["corn", "maize"]);
    assert_eq!(words(&opened), words(&model));

    let level = model.level("Courier", &runtime).unwrap();
    let again = Model::from_bytes(&level.to_bytes()).unwrap();
    assert_eq!(again.word(&["corn"], all).unwrap(), level.word(&["corn"], all).unwrap());
}
