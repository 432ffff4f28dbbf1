//! Any named column reaches the corpus.

use chronosage::{Column, Input, Texts};

use super::*;

const PARTIES: [Option<&str>; 4] = [Some("Whig"), None, Some("Tory"), Some("Whig")];

fn read_file(name: &str, content: &str, column: &str) -> chronosage::Result<Corpus> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    let input = with(Input::default(), |input| input.other_columns = vec![column.into()]);
    Corpus::read(&[path], &input, &Preparation::default(), &Runtime::default())
}

#[test]
fn from_a_table_or_a_nested_record() {
    let table = "Party,year,text\nWhig,1801,corn\n,1802,navy\nTory,1803,tax\n whig ,1804,war\n";
    assert!(read_file("a.csv", table, "party").unwrap().column("party").unwrap().eq(PARTIES));
    assert!(read_file("a.csv", table, "seat").unwrap_err().to_string().contains("no column \"seat\""));
    let line =
        |party| serde_json::json!({ "text": "corn", "speaker": { "party": party } }).to_string() + "\n";
    let corpus = read_file("a.jsonl", &PARTIES.map(line).concat(), "speaker.party").unwrap();
    assert!(corpus.column("speaker.party").unwrap().eq(PARTIES));
    assert!(corpus.column("text").is_none());
}

#[test]
fn from_memory_over_many_batches_and_cut_rows() {
    let rows = story(9000);
    let records = records(&rows);
    let cells: Vec<&str> = (0..rows.len()).map(|row| PARTIES[row % 4].unwrap_or("")).collect();
    let preparation = with(Preparation::default(), |preparation| preparation.passage_words = Some(5));
    let read = |cells: &[&str]| {
        let columns = [Column { name: "party", cells }];
        Corpus::new(Texts::records(&records).with_columns(&columns), &preparation, &Runtime::default())
    };
    let corpus = read(&cells).unwrap();
    assert!(corpus.column("party").unwrap().eq(PARTIES.into_iter().cycle().take(rows.len())));
    assert!(read(&cells[1..]).unwrap_err().to_string().contains("9000 texts but 8999"));
}
