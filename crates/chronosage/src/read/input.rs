//! The options for reading.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// How to read files, and which of their columns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Input"))]
#[non_exhaustive]
pub struct Input {
    /// Text column; repeat it to join title and body. A dotted path reaches into nested records [default: found by name and content]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COL"))]
    pub text: Vec<String>,

    /// Date column [default: found by name and content]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COL"))]
    pub date: Option<String>,

    /// Column that identifies a row [default: found by name, else the row number]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COL"))]
    pub id: Option<String>,

    /// Column naming the source of a row, such as a speech; rows of a group are not independent evidence. "none" makes each row its own [default: found from the columns, the dates or the order]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COL"))]
    pub group: Option<String>,

    /// Column with the class of some rows, for naive-bayes or --keywords; an empty cell is unknown
    #[cfg_attr(feature = "cli", arg(long, value_name = "COL"))]
    pub label: Option<String>,

    /// Column of categories, such as party or country, whose levels differ in words and shares; folder1, folder2, … are a path's folders
    #[cfg_attr(feature = "cli", arg(long, value_name = "COL"))]
    pub by: Option<String>,
    /// More columns to take into the corpus, by name. See [`crate::Corpus::column`].
    #[cfg_attr(feature = "cli", arg(skip))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_columns: Vec<String>,

    /// How dates are written: a pattern such as %d/%m/%Y, or day-first, month-first, excel, unix or unix-ms
    #[cfg_attr(feature = "cli", arg(long, value_name = "F"))]
    pub date_format: Option<String>,

    /// Keep rows whose date cannot be read, as undated, instead of stopping
    #[cfg_attr(feature = "cli", arg(long))]
    pub skip_bad_dates: bool,

    /// Character encoding, such as windows-1252 [default: UTF-8, or as the byte-order mark says]
    #[cfg_attr(feature = "cli", arg(long, value_name = "E"))]
    pub encoding: Option<String>,

    /// Character between cells, or "tab" [default: found from the header]
    #[cfg_attr(feature = "cli", arg(long, value_name = "C"))]
    pub delimiter: Option<String>,

    /// Take quotation marks in a table as ordinary characters
    #[cfg_attr(feature = "cli", arg(long))]
    pub no_quotes: bool,

    /// Take each line of a text file as a document
    #[cfg_attr(feature = "cli", arg(long))]
    pub lines: bool,

    /// The sheet of a workbook [default: all visible ones that have the same columns]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub sheet: Option<String>,

    /// A table with the dates, groups and labels of text files or of a bag of words [default: metadata.csv in the folder]
    #[cfg_attr(feature = "cli", arg(long, value_name = "TABLE"))]
    #[serde(skip)]
    pub metadata: Option<PathBuf>,

    /// The words of a UCI bag of words [default: vocab.X.txt beside docword.X.txt]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    #[serde(skip)]
    pub vocabulary: Option<PathBuf>,
}

impl Input {
    /// The columns that are asked for by name, and are no part of a record.
    pub(crate) fn further_columns(&self) -> impl Iterator<Item = &String> {
        self.by.iter().chain(&self.other_columns)
    }

    /// The files that are read beside the texts, each after its option.
    pub(crate) fn side_files(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let options = [("metadata", &self.metadata), ("vocabulary", &self.vocabulary)];
        options.into_iter().filter_map(|(option, path)| Some((option, path.as_deref()?)))
    }

    /// Whether the user turned groups off. A column that is really called so is still taken.
    pub(crate) fn has_no_group(&self) -> bool {
        self.group.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("none"))
    }
}
