//! The names of months and weekdays.

use std::sync::LazyLock;

use foldhash::HashMap;

/// In English, German, French, Spanish, Italian, Portuguese and Dutch.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
];
/// In the same languages.
const WEEKDAYS: [&str; 7] = [
    "monday montag lundi lunes lunedì lunedi segunda maandag mo ma",
    "tuesday tues dienstag mardi martes martedì martedi terça dinsdag tu di",
    "wednesday mittwoch mercredi miércoles miercoles mercoledì mercoledi quarta woensdag we mi wo",
    "thursday donnerstag jeudi jueves giovedì giovedi quinta donderdag do",
    "friday freitag vendredi viernes venerdì venerdi sexta vrijdag fr vr",
    "saturday samstag sonnabend samedi sábado sabado sabato zaterdag sa za",
    "sunday sonntag dimanche domingo domenica zondag su so zo",
];

/// From 1, for a month's name in lower case or for the start of it.
pub fn month_number(name: &str) -> Option<u8> {
    static NUMBERS: LazyLock<Numbers> = LazyLock::new(|| numbers(&MONTHS));
    Some(NUMBERS.get(name).copied()?? as u8 + 1)
}

/// From 0 for Monday.
pub fn weekday_number(name: &str) -> Option<usize> {
    static NUMBERS: LazyLock<Numbers> = LazyLock::new(|| numbers(&WEEKDAYS));
    *NUMBERS.get(name)?
}

/// By each name and each start of one, its place; none for a start that two places share, as "jui" is.
type Numbers = HashMap<&'static str, Option<usize>>;

fn numbers(names: &[&'static str]) -> Numbers {
    let mut numbers = Numbers::default();
    for (place, name) in
        names.iter().enumerate().flat_map(|(place, names)| names.split(' ').map(move |name| (place, name)))
    {
        for start in (name.len().min(3)..=name.len()).filter_map(|length| name.get(..length)) {
            let known = numbers.entry(start).or_insert(Some(place));
            *known = known.filter(|&known| known == place);
        }
    }
    numbers
}
