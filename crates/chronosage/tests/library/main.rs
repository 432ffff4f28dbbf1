//! The crate through its public interface.

mod cases;
mod columns;
mod distributed;
mod evaluation;
mod levels;
mod model_file;
mod reproducibility;

use chronosage::{Column, Corpus, Input, Model, ModelKind, Preparation, Record, Runtime, Settings, Texts};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Text and date.
type Rows = Vec<(String, String)>;

const FARM: [&str; 8] = ["wheat", "harvest", "farm", "cattle", "corn", "soil", "barn", "plough"];
const NEWS: [&str; 8] = ["message", "office", "network", "signal", "operator", "cable", "station", "wire"];

fn records(rows: &Rows) -> Vec<Record<'_>> {
    rows.iter().map(|(text, date)| Record { text, date, ..Record::default() }).collect()
}

fn rows(rows: &[(&str, &str)]) -> Rows {
    rows.iter().map(|&(text, date)| (text.into(), date.into())).collect()
}

/// Settings can grow, so outside the crate they are changed and not built.
fn with<T>(mut value: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut value);
    value
}

fn by(period: &str) -> Preparation {
    with(Preparation::default(), |preparation| preparation.period = period.parse().unwrap())
}

fn read(rows: &Rows, period: &str) -> chronosage::Result<Corpus> {
    Corpus::from_records(records(rows), &by(period), &Runtime::default())
}

fn settings(model: ModelKind, topics: usize) -> Settings {
    with(Settings::default(), |settings| {
        settings.model = model;
        settings.topics = Some(topics);
    })
}

fn fit(rows: &Rows, period: &str, topics: usize) -> Model {
    Model::fit(&read(rows, period).unwrap(), &settings(ModelKind::Chronosage, topics), &Runtime::default())
        .unwrap()
}

/// Two topics in ten years. In one of them "telegraph" gives way to "internet".
fn story(count: usize) -> Rows {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let row = |row: usize| {
        let (year, words) = (10 * row / count, if row.is_multiple_of(3) { NEWS } else { FARM });
        let mut text: Vec<&str> = (0..12).map(|_| words[random.random_range(0..8)]).collect();
        text.extend(row.is_multiple_of(3).then_some(if random.random_range(1..10) > year {
            "telegraph"
        } else {
            "internet"
        }));
        (text.join(" "), (1990 + year).to_string())
    };
    (0..count).map(row).collect()
}

/// The story in two large papers, a small one and some rows of none. The Post says "maize" for "corn".
fn papers(count: usize) -> (Rows, Vec<&'static str>) {
    let mut rows = story(count);
    let paper = |row: usize| match row % 40 {
        0 => "",
        1 => "Courier",
        _ => ["Times", "Post"][row / 4 % 2],
    };
    let papers: Vec<&str> = (0..count).map(paper).collect();
    for (row, _) in rows.iter_mut().zip(&papers).filter(|entry| *entry.1 == "Post") {
        row.0 = row.0.replace("corn", "maize");
    }
    (rows, papers)
}

fn by_paper() -> Input {
    with(Input::default(), |input| input.by = Some("paper".into()))
}

fn read_by_paper(rows: &Rows, papers: &[&str]) -> Corpus {
    let (records, input, columns) = (records(rows), by_paper(), [Column { name: "paper", cells: papers }]);
    let texts = Texts::records(&records).with_input(&input).with_columns(&columns);
    Corpus::new(texts, &by("year"), &Runtime::default()).unwrap()
}

fn fit_by_paper(rows: &Rows, papers: &[&str]) -> Model {
    Model::fit(&read_by_paper(rows, papers), &settings(ModelKind::Chronosage, 2), &Runtime::default())
        .unwrap()
}
