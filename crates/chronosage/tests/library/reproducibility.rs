//! The same input and seed give the same bytes, however the work runs.

use std::ops::ControlFlow;

use chronosage::{Error, Instructions, Progress, Sampler, Stage};

use super::*;

/// Large enough for several batches, shards and bands. ChronoSAGE gets levels too.
fn corpus(model: ModelKind) -> Corpus {
    let mut rows = story(4000);
    for (at, row) in rows.iter_mut().enumerate() {
        (1..40).for_each(|step| row.0 += &format!(" w{}x{}", at % 7, at * step % 97 % (3 * step)));
    }
    if model == ModelKind::Chronosage {
        let (worded, papers) = papers(4000);
        rows.iter_mut().zip(worded).for_each(|(row, own)| row.0 = format!("{} {}", own.0, row.0));
        return read_by_paper(&rows, &papers);
    }
    let mut records = records(&rows);
    records
        .iter_mut()
        .enumerate()
        .step_by(41)
        .filter(|_| model == ModelKind::NaiveBayes)
        .for_each(|(at, record)| record.label = ["a", "b", "c"][at % 3]);
    Corpus::from_records(records, &by("year"), &Runtime::default()).unwrap()
}

fn every_kind() -> Vec<Settings> {
    let short = |model, topics, sweeps, iterations| {
        with(settings(model, topics), |settings| {
            settings.sweeps = Some(sweeps);
            settings.iterations = iterations;
        })
    };
    vec![
        short(ModelKind::Chronosage, 18, 41, Some(4)),
        with(short(ModelKind::Chronosage, 5, 3, Some(3)), |settings| settings.paper = true),
        short(ModelKind::Lda, 260, 4, None),
        short(ModelKind::NaiveBayes, 20, 6, None),
        with(short(ModelKind::NaiveBayes, 5, 6, None), |settings| {
            settings.sampler = Some(Sampler::Uncollapsed)
        }),
    ]
}

#[test]
fn threads_and_instructions_change_nothing() {
    for settings in every_kind() {
        let corpus = corpus(settings.model);
        let bytes = |threads, instructions| {
            Model::fit(&corpus, &settings, &Runtime::default().threads(threads).instructions(instructions))
                .unwrap()
                .to_bytes()
        };
        let first = bytes(1, Instructions::Widest);
        for (threads, instructions) in
            [(2, Instructions::Avx2), (7, Instructions::Sse4), (2, Instructions::Portable)]
        {
            assert!(
                bytes(threads, instructions) == first,
                "{settings:?} on {threads} threads with {instructions:?}"
            );
        }
    }
}

#[test]
fn the_threads_that_read_change_nothing() {
    let (rows, preparation) = (
        story(20_000),
        with(Preparation::default(), |preparation| {
            preparation.phrases = true;
            preparation.stem = true;
        }),
    );
    let bytes = |threads| {
        let corpus =
            Corpus::from_records(records(&rows), &preparation, &Runtime::default().threads(threads)).unwrap();
        Model::fit(
            &corpus,
            &with(settings(ModelKind::Lda, 2), |settings| settings.sweeps = Some(1)),
            &Runtime::default(),
        )
        .unwrap()
        .to_bytes()
    };
    assert!(bytes(1) == bytes(7));
}

#[test]
fn another_seed_gives_another_model() {
    let corpus = read(&story(200), "year").unwrap();
    let words = |seed| {
        Model::fit(
            &corpus,
            &with(settings(ModelKind::Lda, 5), |settings| settings.seed = seed),
            &Runtime::default(),
        )
        .unwrap()
        .word_probabilities(None)
        .unwrap()
    };
    assert_ne!(words(1), words(2));
}

#[test]
fn a_resumed_fit_ends_in_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    for (index, settings) in every_kind().into_iter().enumerate() {
        let corpus = corpus(settings.model);
        let path = folder.path().join(index.to_string());
        // A run saves after its first step, so each of these gets at least one step further.
        let mut stops = 0;
        let resumed = loop {
            let first = std::sync::OnceLock::new();
            let stop = move |Progress { stage, done, .. }| match (stage, *first.get_or_init(|| (stage, done)))
            {
                (Stage::Summarising, _) => ControlFlow::Continue(()),
                (_, (Stage::Sampling, begun))
                    if stage == Stage::Refining && done == 0 || (stage, done) == (Stage::Sampling, begun) =>
                {
                    ControlFlow::Continue(())
                }
                (_, begun) if begun == (stage, done) => ControlFlow::Continue(()),
                _ => ControlFlow::Break(()),
            };
            match Model::fit(&corpus, &settings, &Runtime::default().checkpoint(&path).on_progress(stop)) {
                Err(Error::Interrupted) => stops += 1,
                finished => break finished.unwrap(),
            }
        };
        assert!(stops >= 2);
        assert!(
            resumed.to_bytes() == Model::fit(&corpus, &settings, &Runtime::default()).unwrap().to_bytes(),
            "{settings:?}"
        );
        let other = Model::fit(
            &corpus,
            &with(settings, |settings| settings.seed = 2),
            &Runtime::default().checkpoint(&path),
        );
        assert!(other.unwrap_err().to_string().contains("other settings"));
    }
}

#[test]
fn pooled_runs_and_keyword_topics_resume_to_the_same_bytes() {
    let rows = story(600);
    let keywords =
        with(by("year"), |preparation| preparation.keywords = [("Farm", ["wheat"])].into_iter().collect());
    let pooled = with(settings(ModelKind::Chronosage, 3), |settings| settings.runs = Some(2));
    for (preparation, settings) in [(by("year"), pooled), (keywords, settings(ModelKind::Chronosage, 3))] {
        let corpus = Corpus::from_records(records(&rows), &preparation, &Runtime::default()).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("state");
        let fit_unless = |is_refused: fn(Stage) -> bool| {
            let watch = move |progress: Progress| match is_refused(progress.stage) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            };
            Model::fit(&corpus, &settings, &Runtime::default().checkpoint(&path).on_progress(watch))
        };
        assert!(matches!(fit_unless(|stage| stage == Stage::Summarising), Err(Error::Interrupted)));
        let resumed = fit_unless(|stage| stage == Stage::Sampling).unwrap();
        assert!(
            resumed.to_bytes() == Model::fit(&corpus, &settings, &Runtime::default()).unwrap().to_bytes()
        );
    }
}
