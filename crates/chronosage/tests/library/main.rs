//! The crate through its public interface.

mod cases;
mod columns;
mod distributed;
mod evaluation;
mod model_file;
mod reproducibility;

use chronosage::{Corpus, Model, ModelKind, Preparation, Record, Runtime, Settings};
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
