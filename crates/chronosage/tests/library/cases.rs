//! Kinds of fault that users of topic models run into, each with its right result.

use chronosage::{Error, Selection, Texts};
use rand::seq::SliceRandom;

use super::*;

fn documents_by_period(rows: &Rows, period: &str) -> Vec<(String, u64)> {
    fit(rows, period, 1).periods(None).unwrap().iter().map(|row| (row.period.into(), row.documents)).collect()
}

fn topic_of(model: &Model, word: &str) -> usize {
    model.word(&[word], Selection::default()).unwrap()[0].topic
}

#[test]
fn rows_in_any_order_keep_their_order() {
    let rows = rows(&[("war", "2003"), ("tax", "2001"), ("war", "2002"), ("tax", "2001")]);
    assert_eq!(
        documents_by_period(&rows, "auto"),
        [("2001".into(), 2), ("2002".into(), 1), ("2003".into(), 1)]
    );
    let model = fit(&rows, "auto", 1);
    let lines: Vec<_> =
        model.documents(Selection::default()).unwrap().map(|line| (line.row, line.period.unwrap())).collect();
    assert_eq!(lines, [(1, "2003"), (2, "2001"), (3, "2002"), (4, "2001")]);
}

#[test]
fn periods_follow_the_calendar() {
    for (period, dates, expected) in [
        ("year", &["1990", "1992"][..], &[("1990", 1), ("1991", 0), ("1992", 1)][..]),
        ("month", &["2021-01-31", "2021-02-01"], &[("2021-01", 1), ("2021-02", 1)]),
        ("month", &["2021-03-01", "2021-04-30 23:59"], &[("2021-03", 1), ("2021-04", 1)]),
        ("200y", &["1600-02-29", "1969"], &[("1600-1799", 1), ("1800-1999", 1)]),
        ("label", &["10", "1", "2"], &[("1", 1), ("2", 1), ("10", 1)]),
    ] {
        let found =
            documents_by_period(&dates.iter().map(|&date| ("war".into(), date.into())).collect(), period);
        assert_eq!(found.iter().map(|(label, count)| (&label[..], *count)).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn too_many_periods_are_refused_with_a_coarser_one() {
    let error = read(&rows(&[("war", "1800-01-01"), ("tax", "2020-01-01")]), "day").unwrap_err();
    assert!(error.to_string().contains("--period month"), "{error}");
}

#[test]
fn a_fit_past_the_memory_limit_is_refused() {
    let error = Model::fit(
        &read(&story(90), "year").unwrap(),
        &Settings::default(),
        &Runtime::default().memory(1 << 20),
    );
    assert!(error.unwrap_err().to_string().contains("lower -k"));
}

#[test]
fn many_periods_find_the_same_change() {
    let days =
        story(1050).into_iter().enumerate().map(|(row, (text, _))| (text, (row / 3).to_string())).collect();
    let model = fit(&days, "label", 2);
    assert_eq!((model.period_labels().len(), model.changes(Selection::default()).unwrap().len()), (350, 2));
}

#[test]
fn rows_without_words_keep_their_place() {
    let model = fit(&rows(&[("war", "2001"), ("", "2001"), ("the", "2002"), ("tax", "")]), "year", 1);
    let lines: Vec<_> = model
        .documents(Selection::default())
        .unwrap()
        .map(|line| (line.id.to_string(), line.topic))
        .collect();
    assert_eq!(lines, [("1".into(), Some(0)), ("2".into(), None), ("3".into(), None), ("4".into(), Some(0))]);
    assert_eq!((model.census().empty_rows, model.census().undated_rows), (2, 1));
}

#[test]
fn a_corpus_without_words_is_an_error() {
    for text in ["", "the and of"] {
        assert!(
            read(&rows(&[(text, "2001")]), "year")
                .unwrap_err()
                .to_string()
                .contains("empty or holds only stop words")
        );
    }
}

#[test]
fn impossible_numbers_of_topics_are_refused() {
    let corpus = read(&rows(&[("war", "2001"), ("tax", "2002")]), "year").unwrap();
    let fit = |topics| Model::fit(&corpus, &settings(ModelKind::Chronosage, topics), &Runtime::default());
    assert_eq!(fit(1).unwrap().topic_count(), 1);
    assert!(matches!(fit(0), Err(Error::Setting(_))));
    assert!(fit(3).unwrap_err().to_string().contains("more topics (3) than documents"));
}

#[test]
fn one_period_fits_and_says_so() {
    let rows: Rows = story(60).into_iter().map(|(text, _)| (text, "2001".into())).collect();
    assert!(read(&rows, "year").unwrap().cautions(&Settings::default())[0].contains("no time to model"));
    assert!(fit(&rows, "year", 2).changes(Selection::default()).unwrap().is_empty());
}

/// For each year, this many rows on farms and on news. Returns the farms' share with its interval.
fn farm_shares(mix: [(usize, usize); 2]) -> Vec<[f32; 3]> {
    let year = |(year, (farm, news)): (usize, _)| {
        let mut texts = [vec![FARM.join(" "); farm], vec![NEWS.join(" "); news]].concat();
        // In runs of one subject, they would not be independent.
        texts.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));
        texts.into_iter().map(move |text| (text, (2001 + year).to_string()))
    };
    let model = fit(&mix.into_iter().enumerate().flat_map(year).collect(), "year", 2);
    model
        .trends(Selection::topic(topic_of(&model, "wheat")))
        .unwrap()
        .iter()
        .map(|row| [row.share, row.low, row.high].map(Option::unwrap))
        .collect()
}

#[test]
fn shares_follow_the_mix() {
    let shares = farm_shares([(75, 25), (25, 75)]);
    assert!((shares[0][0] - 0.75).abs() < 0.005 && (shares[1][0] - 0.25).abs() < 0.005, "{shares:?}");
}

#[test]
fn less_text_gives_the_same_share_with_a_wider_interval() {
    let [[share, low, high], [same, lower, higher]] = farm_shares([(70, 30), (7, 3)])[..] else {
        panic!("two periods")
    };
    assert!((share - same).abs() < 0.005 && higher - lower > 2.0 * (high - low));
}

#[test]
fn a_word_that_gives_way_to_another_is_a_change_and_nothing_else_is() {
    let model = fit(&story(900), "year", 2);
    let mut found: Vec<_> = model
        .changes(Selection::default())
        .unwrap()
        .iter()
        .map(|row| (row.word, row.direction, row.topic))
        .collect();
    found.sort_unstable();
    assert_eq!(
        found,
        [("internet", chronosage::Direction::Rise, 1), ("telegraph", chronosage::Direction::Fall, 1)]
    );
    let timeline = model.timeline(Selection::default()).unwrap();
    assert!(timeline.iter().any(|row| (row.period, row.word) == ("1999", "internet")));
    assert!(timeline.iter().all(|row| row.word != "internet" || row.period > "1994"));
}

#[test]
fn a_word_that_one_group_repeats_is_no_change() {
    let mut rows = story(900);
    rows[450..480].iter_mut().step_by(3).for_each(|row| row.0 += " cyclone cyclone");
    rows[480..540].iter_mut().step_by(3).for_each(|row| row.0 += " cyclone");
    let has_cyclone = |is_grouped: bool| {
        let mut records = records(&rows);
        records[450..540]
            .iter_mut()
            .for_each(|record| record.group = if is_grouped { "one speech" } else { "" });
        let corpus = Corpus::from_records(records, &by("year"), &Runtime::default());
        let model =
            Model::fit(&corpus.unwrap(), &settings(ModelKind::Chronosage, 2), &Runtime::default()).unwrap();
        model.changes(Selection::default()).unwrap().iter().any(|row| row.word == "cyclone")
    };
    assert!(has_cyclone(false) && !has_cyclone(true));
}

#[test]
fn one_topic_alone_has_the_lines_of_the_full_table() {
    let (model, all, one) = (fit(&story(600), "year", 3), Selection::default(), Selection::topic(2));
    macro_rules! check {
        ($table:expr) => {
            assert_eq!(
                $table(all).unwrap().into_iter().filter(|row| row.topic == 2).collect::<Vec<_>>(),
                $table(one).unwrap()
            );
        };
    }
    check!(|selection| model.topics(selection, None));
    check!(|selection| model.timeline(selection));
    check!(|selection| model.trends(selection));
    check!(|selection| model.changes(selection));
}

#[test]
fn new_text_is_read_in_the_nearest_period_whatever_its_batch() {
    let (model, text) = (fit(&story(600), "year", 2), "wheat corn telegraph internet");
    let shares = |rows: &Rows| model.transform(Texts::records(&records(rows)), &Runtime::default()).unwrap();
    let together = shares(&rows(&[
        (text, "1800"),
        (text, "1990"),
        (text, "2050"),
        (text, "1999"),
        (text, ""),
        ("unknown", "1995"),
    ]));
    assert_eq!(together.shape(), (6, 2));
    let row = |row: usize| together.row(row).unwrap();
    assert_eq!((row(0), row(2)), (row(1), row(3)));
    assert!((row(4).iter().sum::<f32>() - 1.0).abs() < 1e-5);
    assert_eq!(row(5), [0.0; 2]);
    assert_eq!(together.row(6), None);
    assert_eq!(shares(&rows(&[(text, "1999")])).values(), row(3));
}

#[test]
fn word_probabilities_have_their_shape_and_refuse_a_period_that_is_not_there() {
    let model = fit(&story(300), "year", 2);
    for period in [None, Some(0), Some(9)] {
        let table = model.word_probabilities(period).unwrap();
        assert_eq!(table.shape(), (2, model.vocabulary().len()));
        assert!(table.rows().all(|topic| (topic.iter().sum::<f32>() - 1.0).abs() < 1e-5));
    }
    assert!(model.word_probabilities(Some(10)).unwrap_err().to_string().contains("no period 10"));
}

#[test]
fn rows_serialise_with_the_names_and_words_of_their_tables() {
    let model = fit(&story(900), "year", 2);
    let changes = model.changes(Selection::default()).unwrap();
    let rising = serde_json::json!(changes.iter().find(|row| row.word == "internet"));
    assert!(
        rising
            .as_object()
            .unwrap()
            .keys()
            .eq(<chronosage::tables::ChangeRow as chronosage::tables::Row>::COLUMNS)
    );
    assert_eq!(rising["direction"], "rise");
    assert_eq!(serde_json::json!(chronosage::Flag::NearDuplicate(3)), "near-duplicate of 3");
}

#[test]
fn a_very_long_document_has_finite_class_probabilities() {
    let mut rows = story(60);
    rows.push((format!("{} {} ", FARM.join(" "), NEWS[..2].join(" ")).repeat(2000), "1990".into()));
    for sampler in [chronosage::Sampler::Collapsed, chronosage::Sampler::Uncollapsed] {
        let settings = with(settings(ModelKind::NaiveBayes, 5), |settings| settings.sampler = Some(sampler));
        let model = Model::fit(&read(&rows, "year").unwrap(), &settings, &Runtime::default()).unwrap();
        let fitted: f32 = model
            .documents(Selection::top(5))
            .unwrap()
            .filter(|line| line.row == 61)
            .map(|line| line.share.unwrap())
            .sum();
        let inferred: f32 = model
            .transform(Texts::records(&records(&rows)[60..]), &Runtime::default())
            .unwrap()
            .values()
            .iter()
            .sum();
        assert!((fitted - 1.0).abs() < 0.02 && (inferred - 1.0).abs() < 1e-4);
    }
}

#[test]
fn words_of_every_script_and_trade_are_kept_whole() {
    let model = fit(
        &rows(&[("经济 हिन्दी café cafe\u{301} MPEG-4 H.264 wi-fi C++ 3G o'clock o’clock", "2001")]),
        "year",
        1,
    );
    assert_eq!(
        model.vocabulary().collect::<Vec<_>>(),
        ["café", "o'clock", "3g", "c++", "h.264", "mpeg-4", "wi-fi", "हिन्दी", "经济"]
    );
}
