//! Where results go, and in what form.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use comfy_table::{CellAlignment, ContentArrangement, Table, presets};

use super::machine::check_interrupt;
use crate::error::Result;
use crate::model::Model;
use crate::output::FileKind;
use crate::tables::{Cell, Format, Row, TableWriter, printable};

/// A long table is aligned a page at a time, so that it streams.
const PAGE_LINES: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Form {
    /// Aligned, for people
    Table,
    Csv,
    Json,
}

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// [default: as the name of the output file says, else table]
    #[arg(long, value_name = "F", value_enum, ignore_case = true)]
    format: Option<Form>,

    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

/// Takes a table's lines.
pub type Lines<'a> = &'a mut (dyn FnMut(Vec<Cell>) -> Result<()> + Send);

impl Output {
    pub fn form(&self) -> Form {
        let ending =
            self.output.as_ref().and_then(|path| path.extension()).map(|ending| ending.to_ascii_lowercase());
        self.format.unwrap_or(match ending.as_ref().and_then(|ending| ending.to_str()) {
            Some("csv") => Form::Csv,
            Some("json") => Form::Json,
            _ => Form::Table,
        })
    }

    pub fn or_csv(self) -> Self {
        Self { format: self.format.or(Some(Form::Csv)), ..self }
    }

    pub fn write(&self, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
        if let Some(path) = &self.output {
            return FileKind::Table.write(path, write);
        }
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
        write(&mut out)?;
        Ok(out.flush()?)
    }

    pub fn lines<'a>(&self, lines: impl IntoIterator<Item = &'a String>) -> Result<()> {
        self.write(|out| lines.into_iter().try_for_each(|line| Ok(writeln!(out, "{}", printable(line))?)))
    }

    pub fn rows<R: Row>(&self, model: &Model, rows: impl IntoIterator<Item = R>) -> Result<()> {
        self.named(model, R::COLUMNS, |lines| rows.into_iter().try_for_each(|row| lines(row.cells())))
    }

    /// A table with the topics' classes and names added.
    pub fn named(
        &self,
        model: &Model,
        columns: &[&str],
        fill: impl FnOnce(Lines) -> Result<()>,
    ) -> Result<()> {
        let naming = model.naming(columns);
        self.stream(&naming.columns, |lines| fill(&mut |cells| lines(naming.line(cells))))
    }

    pub fn stream(&self, columns: &[&str], fill: impl FnOnce(Lines) -> Result<()>) -> Result<()> {
        self.write(|out| {
            let format = match self.form() {
                Form::Csv => Format::Csv,
                Form::Json => Format::Json,
                Form::Table => return self.align(out, columns, fill),
            };
            let mut writer = TableWriter::new(out, format, columns);
            fill(&mut |cells| check_interrupt().and_then(|()| writer.push(&cells)))?;
            writer.finish()
        })
    }

    fn align(
        &self,
        out: &mut (dyn Write + Send),
        columns: &[&str],
        fill: impl FnOnce(Lines) -> Result<()>,
    ) -> Result<()> {
        let wraps = self.output.is_none() && io::stdout().is_terminal();
        let (mut page, mut is_number): (Vec<Vec<String>>, _) = (Vec::new(), vec![false; columns.len()]);
        let mut flush = |page: &mut Vec<Vec<String>>, is_number: &[bool]| {
            let mut table = Table::new();
            table.load_style(presets::NOTHING).set_header(columns).add_rows(page.drain(..));
            table.set_content_arrangement(if wraps {
                ContentArrangement::Dynamic
            } else {
                ContentArrangement::Disabled
            });
            for (column, &is_number) in table.column_iter_mut().zip(is_number) {
                column.set_padding((0, 2));
                column.set_cell_alignment(if is_number { CellAlignment::Right } else { CellAlignment::Left });
            }
            writeln!(out, "{}", table.trim_fmt())?;
            check_interrupt()
        };
        fill(&mut |cells| {
            if page.len() == PAGE_LINES {
                flush(&mut page, &is_number)?;
            }
            is_number
                .iter_mut()
                .zip(&cells)
                .for_each(|(is, cell)| *is |= matches!(cell, Cell::Count(_) | Cell::Number(_)));
            page.push(cells.iter().map(for_people).collect());
            Ok(())
        })?;
        flush(&mut page, &is_number)
    }
}

fn for_people(cell: &Cell) -> String {
    match *cell {
        Cell::Empty => String::new(),
        Cell::Count(count) => count.to_string(),
        Cell::Number(number) if number.abs() < 5e-7 => "0".into(),
        // Three significant digits.
        Cell::Number(number) => {
            format!("{number:.*}", (2.0 - number.abs().log10().floor()).clamp(0.0, 6.0) as usize)
        }
        Cell::Text(ref text) => printable(text).into_owned(),
    }
}
