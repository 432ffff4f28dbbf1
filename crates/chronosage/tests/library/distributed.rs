//! A fit in parts, with this test as the scheduler.

use chronosage::distributed::{Driver, Passage, SlotCensus, Task, add, survey_dates};
use chronosage::{Input, Selection};

use super::*;

fn fit_in_parts(rows: &Rows, parts: usize) -> chronosage::Result<Model> {
    let (records, input, runtime) = (records(rows), Input::default(), Runtime::default());
    let preparation = Preparation { period: "year".parse()?, ..Preparation::default() };
    let dates = survey_dates(&records, &input, &preparation)?;
    let dates: Vec<_> = dates.iter().map(|(date, sums)| (&date[..], *sums)).collect();
    let mut driver = Driver::new(
        &dates,
        &[records[0].text],
        &input,
        &preparation,
        &settings(ModelKind::Chronosage, 2),
        &runtime,
    )?;
    let mut words = Task::from_bytes(&driver.task(0..0))?.count_words(&records, &runtime)?;
    words.sort_by_key(|word| std::cmp::Reverse(word.2));
    driver.set_vocabulary(&words.iter().map(|word| (&word.1[..], word.2)).collect::<Vec<_>>())?;
    let encoded = Task::from_bytes(&driver.task(0..0))?.encode(&records, &runtime)?;
    let passages: Vec<_> =
        encoded.iter().map(|one| Passage { slot: one.slot, group: None, bag: &one.bag }).collect();
    let census = |own: &[chronosage::distributed::Encoded]| {
        let (rows, tokens) = (own.len() as u64, own.iter().flat_map(|one| one.tokens).sum());
        SlotCensus { slot: own[0].slot, rows, empty_rows: 0, passages: rows, tokens }
    };
    let sample: Vec<_> = passages.iter().copied().step_by(5).collect();
    driver.start(
        &encoded.chunk_by(|a, b| a.slot == b.slot).map(census).collect::<Vec<_>>(),
        0,
        &sample,
        &runtime,
    )?;
    loop {
        let results = passages.chunks(passages.len().div_ceil(parts)).map(|part| {
            let slots = part[0].slot as usize..part[part.len() - 1].slot as usize + 1;
            Task::from_bytes(&driver.task(slots))?.run(part, &runtime)
        });
        let sum = results.reduce(|left, right| add(&left?, &right?)).unwrap()?;
        if let Some(model) = driver.take(&sum, &runtime)? {
            return Ok(model);
        }
    }
}

#[test]
fn parts_add_up_to_the_local_fit() {
    let rows = story(900);
    let local = fit(&rows, "year", 2);
    for parts in [1, 7] {
        let model = fit_in_parts(&rows, parts).unwrap();
        assert_eq!(model.census(), local.census());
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
