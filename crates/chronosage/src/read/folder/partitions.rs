//! The columns that Spark and Hive keep in the names of folders.

/// The columns that folders such as `year=1987/month=3` stand for, and the date that those make together.
pub fn partitions(path: &str) -> Vec<(String, String)> {
    let decode = |written: &str| match written {
        "__HIVE_DEFAULT_PARTITION__" => String::new(),
        _ => percent_encoding::percent_decode_str(written).decode_utf8_lossy().into_owned(),
    };
    let folders = path.rsplit_once('/').map_or("", |parts| parts.0).split('/');
    let mut columns: Vec<(String, String)> = folders
        .filter_map(|folder| folder.split_once('='))
        .map(|(name, value)| (decode(name), decode(value)))
        .collect();
    let find = |unit: &str| columns.iter().find(|column| column.0.eq_ignore_ascii_case(unit)).cloned();
    let (names, values): (Vec<String>, Vec<String>) =
        ["year", "month", "day"].into_iter().map_while(find).unzip();
    if names.len() > 1 {
        let known: Vec<String> =
            values.iter().take_while(|value| !value.is_empty()).map(|value| format!("{value:0>2}")).collect();
        columns.push((names.join("-"), known.join("-")));
    }
    columns
}
