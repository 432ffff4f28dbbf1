//! Dates: the days that one covers, how it was written, and the form of a column of them.

mod cell;
mod count;
mod days;
mod form;
mod names;
mod written;

pub use self::cell::{is_missing, runs};
pub use self::days::{Days, today};
pub use self::form::DateForm;
pub use self::names::{month_number, weekday_number};
pub use self::written::Written;

#[cfg(test)]
mod tests {
    use jiff::ToSpan;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn spans_cover_their_days() {
        for (written, first, last) in [
            ("1987.0", "1987-01-01", "1987-12-31"),
            ("1987年", "1987-01-01", "1987-12-31"),
            ("800", "0800-01-01", "0800-12-31"),
            ("1980s", "1980-01-01", "1989-12-31"),
            ("Q2 1987", "1987-04-01", "1987-06-30"),
            ("1987Q4", "1987-10-01", "1987-12-31"),
            ("Sept. 1987", "1987-09-01", "1987-09-30"),
            ("2/1600", "1600-02-01", "1600-02-29"),
            ("2020-W53", "2020-12-28", "2021-01-03"),
            ("4. März 1987", "1987-03-04", "1987-03-04"),
            ("1er août 1914", "1914-08-01", "1914-08-01"),
            ("the 4th of July, 1776", "1776-07-04", "1776-07-04"),
            ("2,019", "2019-01-01", "2019-12-31"),
            ("1.990", "1990-01-01", "1990-12-31"),
            ("c. 1850", "1850-01-01", "1850-12-31"),
            ("FY2001/2002", "2001-01-01", "2001-12-31"),
            ("2014 Spring", "2014-01-01", "2014-12-31"),
            ("2016 Jan-Feb", "2016-01-01", "2016-01-31"),
            ("2015 Nov 2-8", "2015-11-02", "2015-11-02"),
            ("2001-03-00", "2001-03-01", "2001-03-31"),
            ("Mo., 3. Jan. 2011 um 14:00 Uhr", "2011-01-03", "2011-01-03"),
            ("mar. 3 mai 2011 à 14h30", "2011-05-03", "2011-05-03"),
            ("terça-feira, 3 de maio de 2011", "2011-05-03", "2011-05-03"),
            ("1987年3月4日", "1987-03-04", "1987-03-04"),
        ] {
            let days = Days::parse(written).unwrap_or_else(|| panic!("{written}"));
            assert_eq!([days.first.to_string(), days.last.to_string()], [first, last]);
        }
    }

    #[test]
    fn a_pattern_keeps_its_week() {
        for (pattern, monday) in [
            ("%Y-W%V", "2021-03-08"),
            ("%G-W%V", "2021-03-08"),
            ("%Y-W%W", "2021-03-08"),
            ("%Y-W%U", "2021-03-08"),
        ] {
            assert_eq!(Days::parse_with(pattern, "2021-W10").unwrap().first.to_string(), monday, "{pattern}");
        }
    }

    #[test]
    fn doubtful_dates_are_not_guessed() {
        for written in [
            "1987-02-30",
            "1987.03",
            "1990-91",
            "Q5 1987",
            "jui 1987",
            "03/04/1987",
            "3/4/87",
            "soon",
            "-44-03-15",
        ] {
            assert_eq!(Days::parse(written), None, "{written}");
        }
        assert_eq!(Days::parse_with("%d/%m/%Y", "13/04/87"), None);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn every_spelling_gives_the_day_written(days in -300_000i64..80_000) {
            let day = jiff::civil::date(1970, 1, 1) + days.days();
            for pattern in [
                "%F", "%Y/%-m/%-d", "%Y.%m.%d", "%Y%m%d", "%FT23:59:59-08:00", "%FT00:00Z", "%F 00:30:00.5 +0530", "%F 1:05 PM",
                "%B %-d, %Y", "%d-%b-%Y", "%A, %-d %B %Y", "%a, %d %b %Y 23:59:00 -0800 (PST)", "%a %b %d 20:19:24 +0000 %Y",
            ] {
                let written = day.strftime(pattern).to_string();
                prop_assert_eq!(Days::parse(&written), Some(Days::day(day)), "{}", written);
            }
        }

        #[test]
        fn any_text_is_read_or_refused(written in "([0-9]{1,5}|[-/.: ,T+]|mar|q|w|s|年|é|٣){0,9}") {
            if let Some(days) = Days::parse(&written) {
                prop_assert!(days.first <= days.last);
            }
        }
    }
}
