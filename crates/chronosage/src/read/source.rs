//! A file as a stream of UTF-8, whatever its compression and encoding.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::error::{Error, Result};

/// How much of the start is looked at to find the format and the columns.
const SAMPLE_BYTES: u64 = 1 << 20;
const BUFFER_BYTES: usize = 1 << 16;

pub struct Source {
    /// The first bytes of the text, up to the end of a line.
    pub sample: Vec<u8>,
    pub decoding: Decoding,
    rest: BufReader<Box<dyn Read>>,
    name: String,
}

impl Source {
    pub fn open(path: &Path, encoding: Option<&str>) -> Result<Self> {
        let named = encoding.map(find_encoding).transpose()?.filter(|&encoding| encoding != UTF_8);
        let open = || {
            let (magic, file) = peek(Box::new(File::open(path)?))?;
            let (mark, bytes) = peek(match magic[..] {
                [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(BufReader::with_capacity(BUFFER_BYTES, file))),
                _ => file,
            })?;
            let used = Encoding::for_bom(&mark).map(|found| found.0).or(named).unwrap_or(UTF_8);
            let mut builder = DecodeReaderBytesBuilder::new();
            builder.encoding(Some(used).filter(|&used| used != UTF_8)).utf8_passthru(true).strip_bom(true);
            let text: Box<dyn Read> = Box::new(builder.build(bytes));
            let (mut rest, mut sample) = (BufReader::with_capacity(BUFFER_BYTES, text), Vec::new());
            rest.by_ref().take(SAMPLE_BYTES).read_to_end(&mut sample)?;
            rest.by_ref().take(super::MAX_RECORD_BYTES as u64).read_until(b'\n', &mut sample)?;
            Ok(Self { sample, decoding: Decoding(used), rest, name: path.to_string_lossy().to_lowercase() })
        };
        let source = open().map_err(Error::io(path))?;
        if source.sample.iter().take(64).any(|&byte| byte == 0) {
            return Err(Error::input(
                "this is not a text file that can be read; if it is UTF-16, give --encoding utf-16le",
            ));
        }
        Ok(source)
    }

    pub fn is_named_as_table(&self) -> bool {
        [".csv", ".tsv"].iter().any(|ending| self.name.trim_end_matches(".gz").ends_with(ending))
    }

    /// The whole text, the sample included.
    pub fn into_reader(self) -> impl BufRead {
        Cursor::new(self.sample).chain(self.rest)
    }
}

/// The encoding that a source was decoded from.
#[derive(Clone, Copy)]
pub struct Decoding(&'static Encoding);

impl Decoding {
    /// The bytes of a line as text, or the message for bytes that did not decode.
    pub fn text(self, bytes: &[u8], line: u64) -> std::result::Result<&str, String> {
        // UTF-8 passes through unchecked; other decoders leave a replacement character.
        let text = str::from_utf8(bytes).ok().filter(|text| self.0 == UTF_8 || !text.contains('\u{fffd}'));
        text.ok_or_else(|| {
            format!(
                "line {line} is not valid {}; name the file's encoding, for example --encoding windows-1252",
                self.0.name()
            )
        })
    }
}

fn find_encoding(label: &str) -> Result<&'static Encoding> {
    [label.to_owned(), label.replace(['-', '_'], ""), label.replace('_', "-")]
        .iter()
        .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
        .ok_or_else(|| Error::Setting(format!("--encoding {label:?} is unknown; try windows-1252, utf-16 or shift_jis")))
}

/// The first four bytes, and a reader that still has them.
fn peek(mut reader: Box<dyn Read>) -> io::Result<(Vec<u8>, Box<dyn Read>)> {
    let mut start = Vec::new();
    reader.by_ref().take(4).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(reader))))
}
