//! From columns of text to the terms of a regression.

use crate::corpus::{Categories, MAX_LEVELS};
use crate::error::{Error, Result, quoted};
use crate::math::SparseRows;
use crate::strings::{natural_order, thousands};

/// The reference is the first level by name that has this part of the largest one's rows. A small one would make every
/// interval wide.
const LARGE_ENOUGH: f64 = 1.0 / 3.0;
/// A column with this part of its rows and of its distinct cells in numbers is meant to have only numbers.
const MOSTLY: f64 = 0.8;
/// With fewer distinct cells, a column such as 1, 2, 3, 4, "5+" is one of categories.
const MANY_VALUES: usize = 12;

pub struct Design {
    pub terms: Vec<Term>,
    /// The input rows that have a value in every column.
    pub rows: Vec<usize>,
    /// Those rows x terms.
    pub values: SparseRows,
}

pub struct Term {
    /// `party=Republican`, or `age`.
    pub name: String,
    /// The level that it is compared with.
    pub reference: Option<String>,
}

/// For each distinct cell of a column: its term and its value, unless it is the reference.
type Coding = Vec<Option<(usize, f32)>>;

impl Design {
    /// `columns` have their names, and whether they must be taken as categories.
    pub fn new(columns: &[(&str, &Categories, bool)], usable: impl Iterator<Item = usize>) -> Result<Self> {
        let is_complete = |&row: &usize| columns.iter().all(|column| column.1.of_row[row].is_some());
        let mut design = Self {
            terms: Vec::new(),
            rows: usable.filter(is_complete).collect(),
            values: SparseRows::default(),
        };
        let codings: Vec<Coding> = columns
            .iter()
            .map(|&(name, column, is_categories)| design.code(name, column, is_categories))
            .collect::<Result<_>>()?;

        for &row in &design.rows {
            let cells = columns.iter().zip(&codings);
            design
                .values
                .push_row(cells.filter_map(|(column, coding)| coding[column.1.of_row[row]? as usize]));
        }
        Ok(design)
    }

    /// Adds a column's terms.
    fn code(&mut self, name: &str, column: &Categories, is_categories: bool) -> Result<Coding> {
        let mut rows = vec![0.0; column.names.len()];
        self.rows.iter().filter_map(|&row| column.of_row[row]).for_each(|value| rows[value as usize] += 1.0);
        let mut used: Vec<usize> = (0..rows.len()).filter(|&value| rows[value] > 0.0).collect();
        let refuse = |problem: String| Error::input(format!("the column {} {problem}", quoted(name)));
        if used.len() < 2 {
            return Err(refuse("does not vary among the rows that have words and every column".into()));
        }

        let mut coding = vec![None; rows.len()];
        let cells: Vec<(&str, f64)> =
            used.iter().map(|&value| (column.names.get(value), rows[value])).collect();
        if !is_categories && let Some(numbers) = as_numbers(&cells).map_err(refuse)? {
            // Around their mean they lose nothing as `f32`.
            let mean = numbers.iter().zip(&cells).map(|(number, cell)| number * cell.1).sum::<f64>()
                / self.rows.len() as f64;
            used.iter().zip(numbers).for_each(|(&value, number)| {
                coding[value] = Some((self.terms.len(), (number - mean) as f32))
            });
            self.terms.push(Term { name: name.into(), reference: None });
            return Ok(coding);
        }

        if self.terms.len() + used.len() > MAX_LEVELS + 1 {
            let counts = [used.len(), MAX_LEVELS].map(|count| thousands(count as u64));
            return Err(refuse(format!(
                "has {} values, and all the columns together may have {}",
                counts[0], counts[1]
            )));
        }
        used.sort_by(|&a, &b| {
            natural_order(&column.names.get(a).to_lowercase(), &column.names.get(b).to_lowercase())
        });
        let least = LARGE_ENOUGH * rows.iter().copied().fold(0.0, f64::max);
        let reference = used.remove(used.iter().position(|&value| rows[value] >= least).unwrap_or(0));
        for value in used {
            coding[value] = Some((self.terms.len(), 1.0));
            let reference = Some(column.names.get(reference).into());
            self.terms.push(Term { name: format!("{name}={}", column.names.get(value)), reference });
        }
        Ok(coding)
    }
}

/// None if they are categories. `cells` are distinct, each with its rows.
fn as_numbers(cells: &[(&str, f64)]) -> std::result::Result<Option<Vec<f64>>, String> {
    let plain = |cell: &str| cell.replace('−', "-").parse::<f64>().ok().filter(|number| number.abs() < 1e30);
    let all = |read: &dyn Fn(&str) -> Option<f64>| {
        cells.iter().map(|cell| read(cell.0)).collect::<Option<Vec<f64>>>()
    };
    let with_thousands = |cell: &str| {
        let whole = cell.split('.').next()?;
        whole.split(',').skip(1).all(|group| group.len() == 3).then(|| plain(&cell.replace(',', "")))?
    };
    let with_decimal_comma = |cell: &str| plain(&cell.replace(',', "."));

    match (all(&plain), all(&with_thousands), all(&with_decimal_comma)) {
        (Some(numbers), ..) | (None, Some(numbers), None) | (None, None, Some(numbers)) => {
            return Ok(Some(numbers));
        }
        (None, Some(_), Some(_)) => {
            return Err(
                "has commas that could mark either thousands or decimals; save it without separators".into(),
            );
        }
        (None, None, None) => {}
    }
    let others: Vec<_> = cells.iter().filter(|cell| with_decimal_comma(cell.0).is_none()).collect();
    let rows = |cells: &mut dyn Iterator<Item = &(&str, f64)>| cells.map(|cell| cell.1).sum::<f64>();
    let is_mostly_numbers = cells.len() >= MANY_VALUES
        && (others.len() as f64) < (1.0 - MOSTLY) * cells.len() as f64
        && rows(&mut others.iter().copied()) < (1.0 - MOSTLY) * rows(&mut cells.iter());
    match others.first() {
        Some(other) if is_mostly_numbers => {
            Err(format!("has numbers, but also {}; empty or correct such cells", quoted(other.0)))
        }
        _ => Ok(None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cells: &[&str]) -> std::result::Result<Option<Vec<f64>>, String> {
        as_numbers(&Vec::from_iter(cells.iter().map(|&cell| (cell, 1.0))))
    }

    #[test]
    fn numbers_are_read_as_people_write_them() {
        assert_eq!(read(&["1.5", "−2", "3e2"]), Ok(Some(vec![1.5, -2.0, 300.0])));
        assert_eq!(read(&["1,5", "2"]), Ok(Some(vec![1.5, 2.0])));
        assert_eq!(read(&["1,500", "2,000,000"]), Ok(Some(vec![1500.0, 2e6])));
        assert!(read(&["1,500", "2"]).unwrap_err().contains("commas"));
        assert_eq!(read(&["1", "2", "5+"]), Ok(None));
        assert_eq!(read(&["inf", "1"]), Ok(None));

        let ages: Vec<String> = (20..40).map(|age| age.to_string()).chain(["unknown".into()]).collect();
        assert!(read(&Vec::from_iter(ages.iter().map(String::as_str))).unwrap_err().contains("\"unknown\""));
    }
}
