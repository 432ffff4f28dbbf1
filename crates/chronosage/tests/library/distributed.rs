//! A fit in parts, with this test as the scheduler.

use chronosage::distributed::{
    Passage, Planner, add, choose_words, count_words, encode_by, run, survey_dates,
};
use chronosage::{Evaluation, Selection};

use super::*;

/// `papers` are the rows' levels, or none.
fn fit_in_parts(rows: &Rows, papers: &[&str], parts: usize) -> chronosage::Result<Model> {
    let input = if papers.is_empty() { Input::default() } else { by_paper() };
    let (records, runtime) = (records(rows), Runtime::default());
    let dates = survey_dates(&records, &input, &by("year"))?;
    let dates: Vec<_> = dates.iter().map(|(date, sums)| (&date[..], *sums)).collect();
    let settings = settings(ModelKind::Chronosage, 2);
    let planner = Planner::new(&dates, &[records[0].text], &input, &by("year"), &settings, &runtime)?;
    let planner = planner.with_levels(&Vec::from_iter(papers.iter().map(|&paper| (paper, 1))))?;
    let mut words = Vec::new();
    for some in count_words(&planner.task(), &records, &runtime)?.chunks(5) {
        words.extend(choose_words(&planner.task(), some.to_vec(), &runtime)?);
    }
    let driver = planner.with_words(words, &runtime)?;
    let encoded = encode_by(&driver.task(), &records, papers, &runtime)?;
    let sizes: Vec<_> = encoded.iter().map(|one| (one.slot, one.size)).collect();
    let mut passages: Vec<_> =
        encoded.iter().map(|one| Passage { slot: one.slot, group: None, bag: &one.bag }).collect();
    let sample: Vec<_> = passages.iter().copied().step_by(5).collect();
    passages.sort_by_key(|passage| passage.slot);
    let parts: Vec<_> = passages.chunks(passages.len().div_ceil(parts)).collect();
    let slices: Vec<_> =
        parts.iter().map(|part| part[0].slot as usize..part[part.len() - 1].slot as usize + 1).collect();
    let scheduler = |tasks: Vec<Vec<u8>>| {
        let results = tasks.iter().zip(&parts).map(|(task, part)| run(task, part, &runtime));
        results.reduce(|left, right| add(&left?, &right?)).unwrap()
    };
    driver.fit(&sizes, 0, &sample, &slices, &scheduler, &runtime)
}

#[test]
fn parts_add_up_to_the_local_fit() {
    let rows = story(900);
    let local = fit(&rows, "year", 2);
    for parts in [1, 7] {
        let model = fit_in_parts(&rows, &[], parts).unwrap();
        assert_eq!(model.census(), local.census());
        assert!(model.vocabulary().eq(local.vocabulary()));
        let coherence = |model: &Model| {
            model.evaluate(Evaluation::default(), &Runtime::default()).unwrap().metrics[2..].to_vec()
        };
        assert_eq!(coherence(&model), coherence(&local));
        for (theirs, ours) in model
            .trends(Selection::default())
            .unwrap()
            .iter()
            .zip(local.trends(Selection::default()).unwrap())
        {
            assert!((theirs.high.unwrap() - ours.high.unwrap()).abs() < 1e-3);
        }
        let (theirs, ours) =
            (model.changes(Selection::default()).unwrap(), local.changes(Selection::default()).unwrap());
        assert_eq!(theirs.len(), 2);
        assert!(
            theirs.iter().zip(ours).all(|(theirs, ours)| theirs.word == ours.word
                && (theirs.evidence / ours.evidence - 1.0).abs() < 0.01)
        );
    }
}

#[test]
fn parts_with_levels_add_up_to_the_local_fit() {
    let ((rows, papers), all, runtime) = (papers(900), Selection::default(), Runtime::default());
    let (model, local) = (fit_in_parts(&rows, &papers, 7).unwrap(), fit_by_paper(&rows, &papers));
    assert_eq!((model.levels(), model.census()), (local.levels(), local.census()));

    let [theirs, ours] = [&model, &local].map(|model| model.differences(Some("Post"), all).unwrap());
    assert_eq!((theirs.len(), ours.len()), (2, 2));
    for (theirs, ours) in theirs.iter().zip(ours) {
        assert!(theirs.word == ours.word && (theirs.evidence / ours.evidence - 1.0).abs() < 0.01);
    }
    let [theirs, ours] = [&model, &local].map(|model| model.trends_by("paper", None, all, &runtime).unwrap());
    assert!(theirs.iter().zip(ours).all(|(theirs, ours)| (theirs.high - ours.high).abs() < 5e-3));
}
