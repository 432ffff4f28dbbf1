//! From collected rows to a corpus.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::basis::Basis;
use super::categories::Categories;
use super::census::{Census, Size};
use super::chunk::{Chunk, passages_by_row};
use super::collected::{Collected, collect};
use super::copies;
use super::dating::{Dating, Weight};
use super::documents::Documents;
use super::grouping::Layout;
use super::keywords::find_keywords;
use super::levels::{Levels, levels_of};
use super::outline::Outline;
use super::precedent::Precedent;
use super::preparation::Preparation;
use super::prepared::{Copies, Corpus};
use super::row_keys::{as_left_out, row_key};
use super::strata::{Slot, Stratum};
use super::units::RowUnits;
use super::words::Words;
use crate::error::{Result, quoted};
use crate::math::SparseRows;
use crate::read::{DateForm, Input, Origins, Record, Texts, find_column, no_column};
use crate::runtime::{Runtime, Stage};
use crate::strings::Strings;

impl Corpus {
    /// Reads files and folders, one after the other.
    pub fn read(
        paths: &[impl AsRef<Path>],
        input: &Input,
        preparation: &Preparation,
        runtime: &Runtime,
    ) -> Result<Self> {
        let paths: Vec<PathBuf> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
        Self::new(Texts::files(&paths, input), preparation, runtime)
    }

    /// Takes records from memory.
    ///
    /// ```
    /// use chronosage::{Corpus, Preparation, Record, Runtime};
    ///
    /// let rows = [("The telegraph reached the coast", "1861"), ("The internet reached the school", "1863")];
    /// let records = rows.map(|(text, date)| Record { text, date, ..Record::default() });
    /// let corpus = Corpus::from_records(records, &Preparation::default(), &Runtime::default())?;
    /// assert_eq!(corpus.periods(), ["1861", "1862", "1863"]);
    /// assert_eq!(corpus.census().words, 5);
    /// # Ok::<(), chronosage::Error>(())
    /// ```
    pub fn from_records<'a>(
        records: impl IntoIterator<Item = Record<'a>>,
        preparation: &Preparation,
        runtime: &Runtime,
    ) -> Result<Self> {
        Self::new(Texts::records(&Vec::from_iter(records)), preparation, runtime)
    }

    /// Reads any texts.
    pub fn new(texts: Texts, preparation: &Preparation, runtime: &Runtime) -> Result<Self> {
        preparation.check()?;
        runtime.install(|| build(texts, preparation, None, runtime))
    }

    /// Reads texts that are to be added to a model. The rows that it has already are left out, as those out of range are.
    pub(crate) fn following(
        precedent: Precedent,
        texts: Texts,
        preparation: &Preparation,
        runtime: &Runtime,
    ) -> Result<Self> {
        build(texts, preparation, Some(precedent), runtime)
    }
}

fn build(
    texts: Texts,
    asked: &Preparation,
    precedent: Option<Precedent>,
    runtime: &Runtime,
) -> Result<Corpus> {
    let earlier = precedent.map(|precedent| precedent.outline);
    let input = texts.input();
    let form = DateForm::new(input.date_format.as_deref())?;
    let needs = precedent.map_or(asked.needs(&input), Precedent::needs);
    let (mut rows, mut chunks, spellings) = collect(texts, needs, asked.rules(), runtime)?;
    if precedent.is_some() {
        // Labels guide only a fit.
        rows.labels = Categories::default();
        rows.labels.fill_to(rows.ids.len());
    }
    let mut dating = date(&mut rows, &chunks, form, &input, asked, earlier)?;
    precedent.map_or(Ok(()), |precedent| precedent.check(&chunks, &dating))?;
    let by = column_of_levels(&rows, &input, earlier)?;
    let mut keys = keys(&rows, &dating, by.map(|by| by.1));
    let seen = precedent
        .map_or(Ok(0), |precedent| precedent.leave_out_seen(&mut keys, &rows.table_starts, &mut dating))?;
    let levels = find_levels(by, &mut dating, earlier)?;
    if dating.kept.contains(&false) {
        let mut kept = dating.kept.iter().copied();
        chunks.iter_mut().for_each(|chunk| chunk.retain(&mut kept));
    }
    let stratum = |row: usize| Stratum { slot: dating.slots[row], level: levels.get(row) };
    let step = runtime.step(Stage::Reading, rows.len(), None);

    // A label may be all that a copy has to add.
    let is_labelled = |row: usize| rows.labels.of_row[row].is_some();
    let repeats = if asked.keep_copies {
        Vec::new()
    } else {
        // Each level keeps its own copy, as each period does.
        let numbers: Vec<Slot> =
            (0..rows.len()).map(|row| dating.strata.grid(0).number(stratum(row))).collect();
        copies::find(&chunks, &numbers, &spellings.strings, is_labelled)
    };
    let (copy_rows, copied) = copies::take_out(&mut chunks, &repeats);
    step.report()?;
    let is_counted = |row: usize| dating.kept[row] && copy_rows.binary_search(&row).is_err();
    let preparation =
        Preparation { period: dating.strata.periods.unit, require_dates: false, ..asked.clone() };
    let words = Words::new(chunks, copied, spellings, preparation, is_counted, precedent, step)?;

    let copy_sources: Vec<u32> =
        words.copy_sources.iter().map(|&copy| copy_rows[copy as usize] as u32).collect();
    let mut documents = ungrouped(words.bags, &words.sources, &dating, &levels, words.counts.clone());
    let mut copies = ungrouped(words.copy_bags, &copy_sources, &dating, &levels, words.counts);
    let layout = Layout::new(&documents, &words.sources, &dating);
    let (groups, grouped_by) = match precedent {
        Some(precedent) => {
            (precedent.groups(&mut rows, &input, &layout)?, precedent.outline.grouped_by.clone())
        }
        None => group(&mut rows, &input, &layout),
    };
    let kept_groups =
        groups.iter().zip(&dating.kept).filter_map(|(&group, &is_kept)| group.filter(|_| is_kept));
    let group_count = kept_groups.collect::<foldhash::HashSet<_>>().len();
    let units = RowUnits::new(groups, &repeats);
    documents.units = by_document(&units.own, &words.sources);
    documents.shared_units = units.shared;
    copies.units = by_document(&units.written, &copy_sources);
    copies.shared_units = units.shared;
    let copies = Copies { documents: copies, sources: copy_sources };

    let is_split = words.pipeline.passage_words.is_some();
    let counted = census(&rows, &documents, &words.sources, &copies, &dating, stratum, is_split);
    let census = Census { groups: group_count, copies: copy_rows.len(), ..counted };
    let keywords = find_keywords(&words.preparation, &words.pipeline, &words.vocabulary, &documents);
    let has_labels = rows.labels.names.len() > 0;
    let mut additions = earlier.map_or_default(|outline| outline.additions.clone());
    additions.extend(precedent.map(|precedent| precedent.addition(seen)));
    Ok(Corpus {
        outline: Outline {
            file_options: input.side_files().map(|(option, _)| option.into()).collect(),
            input: as_kept(input, &rows.origins),
            preparation: words.preparation,
            pipeline: words.pipeline,
            strata: dating.strata,
            census,
            grouped_by,
            keywords,
            additions,
            unkeyed_periods: precedent.map_or_default(Precedent::unkeyed_periods),
        },
        vocabulary: words.vocabulary,
        documents,
        copies,
        labels: if has_labels { by_document(&rows.labels.of_row, &words.sources) } else { Vec::new() },
        classes: rows.labels.names.iter().map(String::from).collect(),
        sources: words.sources,
        ids: if rows.ids.bytes() == 0 { Strings::default() } else { rows.ids },
        keys,
        columns: rows.others,
        origins: rows.origins,
    })
}

fn date(
    rows: &mut Collected,
    chunks: &[Chunk],
    form: DateForm,
    input: &Input,
    asked: &Preparation,
    earlier: Option<&Outline>,
) -> Result<Dating> {
    let weights = chunks.iter().flat_map(Chunk::rows).map(|row| Weight { rows: 1, tokens: row.len() as u64 });
    let dating = rows.dates.make_periods(asked, form, input.skip_bad_dates, weights, earlier);
    let dating = dating.map_err(|error| rows.origins.locate(error, 0))?;
    rows.name_strays(&dating.strays);
    Ok(dating)
}

/// With its name, if there is one.
fn column_of_levels<'a>(
    rows: &'a Collected,
    input: &'a Input,
    earlier: Option<&'a Outline>,
) -> Result<Option<(&'a str, &'a Categories)>> {
    let Some(name) = input.by.as_ref().or_else(|| earlier?.input.by.as_ref()) else { return Ok(None) };
    Ok(Some((name, find_column(&rows.others, name).ok_or_else(|| no_column(name))?)))
}

fn keys(rows: &Collected, dating: &Dating, levels: Option<&Categories>) -> Vec<u64> {
    let key = |(row, &text): (usize, &u64)| {
        let level = levels.and_then(|column| Some(column.names.get(column.of_row[row]? as usize)));
        let key =
            row_key(text, dating.written_days[row], dating.slots[row], level.unwrap_or(""), &dating.strata);
        if dating.kept[row] { key } else { as_left_out(key) }
    };
    rows.text_hashes.par_iter().enumerate().map(key).collect()
}

/// Gives the strata their levels, and returns each row's.
fn find_levels(
    by: Option<(&str, &Categories)>,
    dating: &mut Dating,
    earlier: Option<&Outline>,
) -> Result<Levels> {
    let Some((name, column)) = by else { return Ok(Levels::default()) };
    let known = earlier.map_or(&[][..], |outline| &outline.strata.levels);
    let (names, levels) = levels_of(name, column, &dating.kept, known)?;
    dating.strata.levels = names;
    Ok(levels)
}

fn by_document<T: Copy>(by_row: &[T], sources: &[u32]) -> Vec<T> {
    sources.iter().map(|&row| by_row[row as usize]).collect()
}

/// Each input row is a unit.
fn ungrouped(
    bags: SparseRows,
    sources: &[u32],
    dating: &Dating,
    levels: &Levels,
    word_counts: Vec<u32>,
) -> Documents {
    let tokens = bags.parts().2.iter().map(|&count| count as u64).sum();
    let slots = by_document(&dating.slots, sources);
    Documents {
        bags,
        slots,
        levels: levels.select(sources),
        units: sources.to_vec(),
        shared_units: 0,
        tokens,
        word_counts,
    }
}

/// Each row's group, and what the groups were found from if they were not named.
fn group(rows: &mut Collected, input: &Input, layout: &Layout) -> (Vec<Option<u32>>, Option<Basis>) {
    let named = std::mem::take(&mut rows.groups);
    if named.names.len() > 0 {
        if !layout.are_sides(&named) {
            return (named.of_row, None);
        }
        let name = input.group.clone().unwrap_or_else(|| "group".into());
        rows.origins.notes.push(format!(
            "The groups of {} are few and last, so they are taken as sides whose mix may shift, not as units of evidence.",
            quoted(&name)
        ));
        rows.others.insert(0, (name, named));
    } else if input.has_no_group() {
        return (named.of_row, None);
    }
    let mut ids = Categories::default();
    rows.ids.iter().for_each(|id| ids.push_exact(id));
    let id_name = input.id.as_deref().unwrap_or("id");
    let columns: Vec<_> =
        rows.others.iter().map(|(name, column)| (&name[..], column)).chain([(id_name, &ids)]).collect();
    match layout.find(&columns) {
        Some((basis, groups)) => (groups, Some(basis)),
        None => (vec![None; rows.len()], None),
    }
}

/// Rows count as they were written.
fn census(
    rows: &Collected,
    documents: &Documents,
    sources: &[u32],
    copies: &Copies,
    dating: &Dating,
    stratum: impl Fn(usize) -> Stratum,
    is_split: bool,
) -> Census {
    let size = |bags: &SparseRows, passages: std::ops::Range<usize>| {
        let counts = passages.clone().flat_map(|passage| bags.row(passage).values);
        Size::of_row(passages.len(), counts.map(|&count| count as u64).sum())
    };
    let mut sizes: Vec<Size> =
        passages_by_row(sources).map(|passages| size(&documents.bags, passages)).collect();
    for passages in passages_by_row(&copies.sources) {
        sizes[copies.sources[passages.start] as usize] = size(&copies.documents.bags, passages.clone());
    }
    let kept = || (0..rows.len()).filter(|&row| dating.kept[row]);
    Census {
        documents: rows.len(),
        words: documents.words(),
        labelled_rows: kept()
            .filter(|&row| sizes[row].tokens > 0 && rows.labels.of_row[row].is_some())
            .count(),
        rows_out_of_range: rows.len() - kept().count(),
        addresses: rows.set_aside.addresses,
        notices: rows.set_aside.notices,
        stray_dates: dating.strays.len(),
        unreadable_dates: dating.unreadable,
        ..Census::of(kept().map(|row| (stratum(row), sizes[row])), &dating.strata, is_split)
    }
}

/// What a model keeps of the options: no paths and no columns that it does not use, and the columns that content
/// picked, so that new text has the same.
fn as_kept(mut input: Input, origins: &Origins) -> Input {
    if let [picked] = &origins.picked[..] {
        input.text.extend(picked.text.clone());
        input.date = input.date.or(picked.date.clone());
    }
    Input { metadata: None, vocabulary: None, other_columns: Vec::new(), ..input }
}
