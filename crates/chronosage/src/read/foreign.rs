//! Files that people bring and that are not read here, each with the way to make one that is.

use crate::error::Error;

const WORD: (&str, &str) =
    ("a Word document", "save it as plain text, or run: pandoc -t plain FILE -o FILE.txt");
const WRITER: (&str, &str) = ("a word processor's document", WORD.1);
const PDF: (&str, &str) = ("a PDF file", "take its text out with: pdftotext FILE");
const ARROW: (&str, &str) = (
    "an Arrow or Feather file",
    "write it as Parquet, in Python with Dataset.to_parquet or pandas.read_feather(FILE).to_parquet",
);
const UNPACK: &str = "unpack it, and give the folder";
const EXPORT: &str = "export the table as CSV";

/// Marks at the start of a file, each with what the file is and what to do.
const STARTS: [(&[u8], (&str, &str)); 16] = [
    (b"%PDF-", PDF),
    (b"{\\rtf", WRITER),
    (b"\xfd7zXZ\0", XZ),
    (b"7z\xbc\xaf\x27\x1c", ("a 7z archive", UNPACK)),
    (b"Rar!\x1a\x07", ("a RAR archive", UNPACK)),
    (b"ARROW1", ARROW),
    (b"\xff\xff\xff\xff", ARROW),
    (b"SQLite format 3", ("an SQLite database", EXPORT)),
    (b"$FL2", ("an SPSS file", EXPORT)),
    (b"<stata_dta>", ("a Stata file", EXPORT)),
    (b"RDX3\n", ("an R data file", EXPORT)),
    (b"X\n\0\0\0", ("an R data file", EXPORT)),
    (b"\x80\x04\x95", ("a Python pickle", EXPORT)),
    (b"\x80\x05\x95", ("a Python pickle", EXPORT)),
    (b"chronosage model", ("a chronosage model", "give the texts here")),
    (b"\x89PNG", ("a picture", "have an OCR program read it first")),
];
/// The same by a file's extension, for the files of a folder.
const ENDINGS: [(&str, (&str, &str)); 11] = [
    ("pdf", PDF),
    ("docx", WORD),
    ("doc", OLD_WORD),
    ("odt", WRITER),
    ("rtf", WRITER),
    ("epub", BOOK),
    ("arrow", ARROW),
    ("feather", ARROW),
    ("bz2", BZIP),
    ("xz", XZ),
    ("xml", XML),
];
const XML: (&str, &str) = ("an XML file", "convert it to text files or a table");
const BZIP: (&str, &str) =
    ("packed with bzip2", "unpack it, or pipe it in: bzip2 -dc FILE | chronosage fit -");
const XZ: (&str, &str) = ("packed with xz", "unpack it, or pipe it in: xz -dc FILE | chronosage fit -");
const BOOK: (&str, &str) = ("an EPUB book", WORD.1);
const OLD_WORD: (&str, &str) = ("an old Word document", "save it as plain text");

fn refuse((what, remedy): (&str, &str)) -> Error {
    Error::input(format!("this is {what}, which is not read; {remedy}"))
}

/// Enough of a file's start for every mark; that of tar ends at 262.
pub const START_BYTES: u64 = 264;

pub fn by_start(start: &[u8]) -> Option<Error> {
    let known = match start {
        [b'B', b'Z', b'h', b'1'..=b'9', b'1' | 0x17, b'A' | b'r', ..] => Some(BZIP),
        _ if start.get(257..262) == Some(b"ustar") && start.contains(&0) => Some(("a tar archive", UNPACK)),
        _ => STARTS.iter().find(|known| start.starts_with(known.0)).map(|known| known.1),
    };
    known.map(refuse)
}

/// For a text that was given as a table and is none.
pub fn by_text(sample: &[u8]) -> Option<Error> {
    let start = sample.trim_ascii_start();
    let entry =
        start.strip_prefix(b"@").and_then(|rest| rest.iter().find(|byte| !byte.is_ascii_alphabetic()));
    match start {
        _ if entry == Some(&b'{') => Some(refuse(("a BibTeX file", "export it as RIS"))),
        [b'%', b'0', b' ', ..] => Some(refuse(("an EndNote file", "export it as RIS"))),
        _ => start.starts_with(b"<?xml").then(|| refuse(XML)),
    }
}

pub fn by_ending(ending: &str) -> Option<Error> {
    ENDINGS.iter().find(|known| known.0 == ending).map(|known| refuse(known.1))
}

/// For a zip archive that is one document; `has` says whether it has a part of some name.
pub fn by_parts(has: impl Fn(&str) -> bool) -> Option<Error> {
    let parts = [
        ("word/document.xml", WORD),
        ("ppt/presentation.xml", ("a PowerPoint file", "save its outline as plain text")),
        ("META-INF/container.xml", BOOK),
        ("META-INF/manifest.xml", WRITER),
        ("Index/Document.iwa", ("a Numbers or Pages file", "export it as CSV or plain text")),
    ];
    parts.into_iter().find(|known| has(known.0)).map(|known| refuse(known.1))
}

/// For a file in Office's old container, which also wraps every locked workbook. Its parts are named in UTF-16.
pub fn by_streams(bytes: &[u8]) -> Option<Error> {
    let has = |name: &str| {
        let name: Vec<u8> = name.encode_utf16().flat_map(u16::to_le_bytes).collect();
        memchr::memmem::find(bytes, &name).is_some()
    };
    if has("EncryptedPackage") { Some(locked()) } else { has("WordDocument").then(|| refuse(OLD_WORD)) }
}

pub fn locked() -> Error {
    refuse(("a file locked with a password", "save a copy without one"))
}
