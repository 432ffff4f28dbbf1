//! The commands that only read a model.

use std::path::PathBuf;

use serde_json::Value;

use super::display;
use super::note::note;
use super::print::{Form, Output};
use super::source::{LevelOfModel, ModelFile, of_level};
use crate::error::{Error, Result};
use crate::model::{Model, Parts};
use crate::output::FileKind;
use crate::strings::thousands;
use crate::tables::{Cell, NameRow, Ranking, Row, Selection, safe_json};

/// Changes or differences in a table for people, unless `--top` says otherwise.
const FINDINGS_SHOWN: usize = 40;

#[derive(clap::Args)]
pub struct Source {
    #[command(flatten)]
    model: LevelOfModel,

    #[command(flatten)]
    output: Output,
}

impl Source {
    fn open(&self) -> Result<(Model, &Output)> {
        Ok((
            self.model.open(Parts::WithoutRows, FileKind::Table, &self.output.output, Vec::new())?,
            &self.output,
        ))
    }
}

#[derive(clap::Args)]
pub struct Selected {
    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    source: Source,
}

/// For a table that takes in all the levels.
#[derive(clap::Args)]
pub struct Whole {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    model: ModelFile,
    #[command(flatten)]
    output: Output,
}

impl Whole {
    fn open(&self, parts: Parts) -> Result<Model> {
        self.model.open(parts, FileKind::Table, &self.output.output, Vec::new())
    }
}

#[derive(clap::Args)]
pub struct Timed {
    /// Only what began in this period or later; a label or a date
    #[arg(long, value_name = "P")]
    since: Option<String>,

    /// Only what began in this period or earlier
    #[arg(long, value_name = "P")]
    until: Option<String>,

    #[command(flatten)]
    selected: Selected,
}

impl Timed {
    fn open(&self) -> Result<(Model, Selection, &Output)> {
        let (model, output) = self.selected.source.open()?;
        let selection =
            self.selected.selection.between(&model, self.since.as_deref(), self.until.as_deref())?;
        Ok((model, selection, output))
    }
}

#[derive(clap::Subcommand)]
pub enum Query {
    /// What happened?
    Story(Timed),
    /// What is each topic about?
    Topics {
        /// How to order the words [default: relevance, or paper for a model fitted with --paper]
        #[arg(long, value_name = "R", value_enum, ignore_case = true)]
        rank: Option<Ranking>,

        #[command(flatten)]
        selected: Selected,
    },
    /// How did the keywords fare, and which others could be added?
    Keywords(Whole),
    /// When did each topic live, and where did it turn?
    Eras(Selected),
    /// Which words mark a topic in each period?
    Timeline(Selected),
    /// What is in each period, and which words mark it in all topics?
    Periods {
        /// At most this many words for each period
        #[arg(long, value_name = "N")]
        top: Option<usize>,

        #[command(flatten)]
        source: Source,
    },
    /// Which words really changed within a topic, and when?
    Changes(Timed),
    /// Which words does a level use more or less than the others?
    Differences {
        /// Only those of this level
        #[arg(long, value_name = "L")]
        level: Option<String>,
        #[command(flatten)]
        whole: Whole,
    },
    /// How far apart is the levels' wording, over time?
    Distance {
        /// Give it twice for the distance between two levels [default: the average between any two]
        #[arg(long, value_name = "L")]
        level: Vec<String>,
        /// The average over all topics
        #[arg(long, conflicts_with = "topic")]
        overall: bool,
        /// Only this topic
        #[arg(long, value_name = "N")]
        topic: Option<usize>,
        #[command(flatten)]
        model: ModelFile,
        #[command(flatten)]
        output: Output,
    },
    /// How was a word used, by topic and period?
    Word {
        #[command(flatten)]
        selected: Selected,

        /// The words to look up
        #[arg(required = true, value_name = "WORD", help_heading = None::<&str>)]
        words: Vec<String>,
    },
    /// Each input row's main topics, largest first
    Documents(Whole),
    /// Which topic of one model is which of another?
    Match {
        #[command(flatten)]
        whole: Whole,
        /// Another file written by `fit`
        #[arg(help_heading = None::<&str>)]
        other: PathBuf,
    },
    /// Write a file in which to name the topics, for --names. It has their words, so a model with other topics refuses it
    #[command(mut_arg("format", |format| format.help("[default: csv]")))]
    Names {
        #[command(flatten)]
        model: ModelFile,
        #[command(flatten)]
        output: Output,
    },
    /// A model's counts, settings and versions
    Info(Source),
    /// Write the word probabilities for NumPy
    Export {
        /// A file written by `fit`
        model: PathBuf,

        /// The probabilities of this level of the fit's --by column [default: those of text with no level]
        #[arg(long, value_name = "L")]
        level: Option<String>,
        /// The .npz file to write
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
}

impl Query {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Topics { rank, selected: Selected { selection, source } } => {
                let (model, output) = source.open()?;
                let rows = model.topics(selection, rank)?;
                if output.form() == Form::Table {
                    display::topics(&model, &rows, output)
                } else {
                    output.rows(&model, rows)
                }
            }
            Self::Timeline(Selected { selection, source }) => {
                let (model, output) = source.open()?;
                let rows = model.timeline(selection)?;
                if rows.is_empty() {
                    note("No word stands out in any period.");
                }
                if output.form() == Form::Table {
                    display::timeline(&model, &rows, output)
                } else {
                    output.rows(&model, rows)
                }
            }
            Self::Periods { top, source } => {
                source.open().and_then(|(model, output)| output.rows(&model, model.periods(top)?))
            }
            Self::Changes(timed) => changes(&timed),
            Self::Eras(Selected { selection, source }) => {
                source.open().and_then(|(model, output)| output.rows(&model, model.eras(selection)?))
            }
            Self::Story(timed) => {
                let (model, selection, output) = timed.open()?;
                let rows = model.story(selection)?;
                if output.form() == Form::Table {
                    display::story(&rows, output)
                } else {
                    output.rows(&model, rows)
                }
            }
            Self::Word { selected: Selected { selection, source }, words } => {
                source.open().and_then(|(model, output)| output.rows(&model, model.word(&words, selection)?))
            }
            Self::Documents(whole) => whole
                .open(Parts::All)
                .and_then(|model| whole.output.rows(&model, model.documents(whole.selection)?)),
            Self::Keywords(whole) => whole
                .open(Parts::WithoutRows)
                .and_then(|model| whole.output.rows(&model, model.keywords(whole.selection)?)),
            Self::Differences { level, whole } => differences(level.as_deref(), &whole),
            Self::Distance { level, overall, topic, model, output } => {
                let selection = topic.map(Selection::topic).unwrap_or_default();
                distance(&level, overall, &Whole { selection, model, output })
            }
            Self::Match { whole: Whole { selection, model, output }, other } => {
                let model =
                    model.open(Parts::WithoutRows, FileKind::Table, &output.output, vec![other.clone()])?;
                output
                    .rows(&model, model.r#match(&Model::load_parts(&other, Parts::WithoutRows)?, selection)?)
            }
            Self::Names { model, output } => names(&model, output),
            Self::Info(source) => info(&source),
            Self::Export { model, level, output } => {
                FileKind::Export.check(&output, std::slice::from_ref(&model))?;
                of_level(Model::load_parts(&model, Parts::WithoutRows)?, level.as_deref())?.export(output)
            }
        }
    }
}

fn changes(timed: &Timed) -> Result<()> {
    let (model, selection, output) = timed.open()?;
    let mut rows = model.changes(selection)?;
    let count = rows.iter().filter(|row| row.explained_by.is_none()).count();
    let explained = rows.len() - count;
    let is_for_a_person = output.form() == Form::Table;
    let shown = if is_for_a_person && selection.top.is_none() { FINDINGS_SHOWN } else { rows.len() };
    rows.truncate(if is_for_a_person { shown.min(count) } else { shown });
    if is_for_a_person { display::changes(&model, &rows, output) } else { output.rows(&model, rows) }?;
    if count > shown {
        note_the_rest(shown, count);
    } else if count + explained == 0 {
        note("No word's rate moves more than chance would explain.");
    }
    if explained > 0 && is_for_a_person {
        note(format_args!(
            "Left out: {} that spelling or the mix of sources explains; --format csv lists them.",
            thousands(explained as u64)
        ));
    }
    Ok(())
}

fn note_the_rest(shown: usize, count: usize) {
    let count = thousands(count as u64);
    note(format_args!("The strongest {shown} of {count}; use --top, --topic or --format csv for more."));
}

fn differences(level: Option<&str>, whole: &Whole) -> Result<()> {
    let model = whole.open(Parts::WithoutRows)?;
    let rows = model.differences(level, whole.selection)?;
    let count = rows.len();
    let is_cut =
        whole.output.form() == Form::Table && whole.selection.top.is_none() && count > FINDINGS_SHOWN;
    whole.output.rows(&model, rows.into_iter().take(if is_cut { FINDINGS_SHOWN } else { count }))?;
    if is_cut {
        note_the_rest(FINDINGS_SHOWN, count);
    } else if count == 0 {
        note(
            "No word's rate differs more than chance would explain, between levels that have text at the same time.",
        );
    }
    Ok(())
}

fn distance(between: &[String], is_overall: bool, whole: &Whole) -> Result<()> {
    let model = whole.open(Parts::WithoutRows)?;
    let rows =
        if is_overall { model.overall_distance(between) } else { model.distance(between, whole.selection) }?;
    if rows.is_empty() {
        note(
            "No period has two levels with two sources each, which a distance needs; a longer --period may.",
        );
    }
    whole.output.rows(&model, rows)
}

/// Always as CSV unless another form is asked for, since it is to be read again.
fn names(file: &ModelFile, output: Output) -> Result<()> {
    if let Some(path) = output.output.as_ref().filter(|path| path.is_file()) {
        return Err(Error::Setting(format!(
            "{} exists, and may hold your names; write to another file, or remove it first",
            path.display()
        )));
    }
    let model = file.open(Parts::WithoutRows, FileKind::Table, &output.output, Vec::new())?;
    let rows = model.names_table();
    output.or_csv().stream(NameRow::COLUMNS, |lines| rows.iter().try_for_each(|row| lines(row.cells())))
}

fn info(source: &Source) -> Result<()> {
    let (model, output) = source.open()?;
    let info = model.info();
    if output.form() == Form::Json {
        let lines: Vec<String> = format!("{info:#}").lines().map(|line| safe_json(line).into()).collect();
        return output.write(|out| Ok(writeln!(out, "{}", lines.join("\n"))?));
    }
    let mut facts = Vec::new();
    flatten("", &info, &mut facts);
    output.stream(&["name", "value"], |lines| {
        facts
            .into_iter()
            .try_for_each(|(name, value)| lines(vec![Cell::Text(name.into()), Cell::Text(value.into())]))
    })
}

fn flatten(name: &str, value: &Value, facts: &mut Vec<(String, String)>) {
    let brief = |value: &Value| match value {
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => {
            ((number.as_f64().unwrap_or(0.0) * 1e6).round() / 1e6).to_string()
        }
        other => other.to_string(),
    };
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| flatten(&format!("{name}.{key}"), value, facts))
        }
        Value::Null => {}
        Value::Array(items) if items.is_empty() => {}
        Value::Array(items) => {
            facts.push((name[1..].into(), items.iter().map(brief).collect::<Vec<_>>().join(" ")))
        }
        value => facts.push((name[1..].into(), brief(value))),
    }
}
