//! A file's content, whatever its compression and encoding.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;
use zip::result::ZipError;

use super::foreign;
use super::record::{MAX_RECORD_BYTES, too_long};
use crate::error::{Error, Result};

/// How much of the start is looked at to find the format and the columns.
const SAMPLE_BYTES: u64 = 1 << 20;
const BUFFER_BYTES: usize = 1 << 16;
/// The most that is held whole, for formats that cannot be read from start to end.
pub const MAX_HELD_BYTES: u64 = 400 << 20;

pub trait Seekable: Read + Seek {}
impl<T: Read + Seek> Seekable for T {}

pub type Archive = ZipArchive<Box<dyn Seekable>>;

pub fn unreadable(cause: ZipError) -> Error {
    match cause {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => foreign::locked(),
        cause => {
            Error::input(format!("the zip archive cannot be read ({cause}); unpack it, and give the folder"))
        }
    }
}

pub enum Content<'a> {
    Text(Source<'a>),
    Workbook(Vec<u8>),
    /// None if the file itself can be opened again.
    Parquet(Option<Vec<u8>>),
    Archive(Archive),
}

/// A stream of UTF-8.
pub struct Source<'a> {
    /// The first bytes of the text, up to the end of a line.
    pub sample: Vec<u8>,
    /// Whether the sample is all of it.
    pub is_whole: bool,
    pub decoding: Decoding,
    pub path: PathBuf,
    rest: BufReader<Bytes<'a>>,
}

type Bytes<'a> = Box<dyn Read + 'a>;

const PARQUET: &[u8] = b"PAR1";
const ZIP: &[u8] = b"PK\x03\x04";
/// The container of xls, and of any locked Office file.
const OLD_OFFICE: &[u8] = b"\xd0\xcf\x11\xe0";

impl<'a> Content<'a> {
    pub fn open(path: &Path, encoding: Option<&str>) -> Result<Self> {
        if path == Path::new("-") {
            return Self::read(path, Box::new(io::stdin()), encoding);
        }
        let open = || File::open(path).map_err(Error::io(path));
        let (start, bytes) = peek(Box::new(open()?)).map_err(Error::io(path))?;
        // These are read from their end, so a file on a disk need not be held.
        match start {
            _ if start.starts_with(PARQUET) && path.is_file() => Ok(Self::Parquet(None)),
            _ if start.starts_with(ZIP) && path.is_file() => {
                Self::of_zip(Box::new(BufReader::new(open()?)), path).map_err(|error| error.in_file(path))
            }
            _ => Self::read(path, bytes, encoding),
        }
    }

    /// `path` is only for messages.
    pub fn read(path: &Path, bytes: Bytes<'a>, encoding: Option<&str>) -> Result<Self> {
        let named = encoding.map(find_encoding).transpose()?.filter(|&encoding| encoding != UTF_8);
        let (start, bytes) = unpack(bytes).and_then(peek).map_err(Error::io(path))?;
        let content = match foreign::by_start(&start) {
            Some(refusal) => Err(refusal),
            None if start.starts_with(PARQUET) => Ok(Self::Parquet(Some(hold(bytes, path)?))),
            None if start.starts_with(OLD_OFFICE) => Ok(Self::Workbook(hold(bytes, path)?)),
            None if start.starts_with(ZIP) => Self::of_zip(Box::new(Cursor::new(hold(bytes, path)?)), path),
            None => {
                let encoding = Encoding::for_bom(&start).map(|found| found.0).or(named);
                let source = Source::new(path, bytes, encoding).map_err(Error::io(path))?;
                // Every other byte of UTF-16 is zero, where a stray one is just a fault in a text.
                if source.sample.iter().take(64).filter(|&&byte| byte == 0).count() > 1 {
                    Err(not_text())
                } else {
                    Ok(Self::Text(source))
                }
            }
        };
        content.map_err(|error| error.in_file(path))
    }

    /// Workbooks and documents are zip archives too, and are known by their parts.
    fn of_zip(bytes: Box<dyn Seekable>, path: &Path) -> Result<Self> {
        let mut archive = Archive::new(bytes).map_err(unreadable)?;
        let mut kind = String::new();
        if let Ok(part) = archive.by_name("mimetype") {
            part.take(100).read_to_string(&mut kind).map_err(Error::io(path))?;
        }
        let has = |name: &str| archive.index_for_name(name).is_some();
        if has("xl/workbook.xml")
            || has("xl/workbook.bin")
            || has("xl\\workbook.xml")
            || kind.contains("spreadsheet")
        {
            let mut bytes = archive.into_inner();
            bytes.rewind().map_err(Error::io(path))?;
            return Ok(Self::Workbook(hold(bytes, path)?));
        }
        foreign::by_parts(has).map_or_else(|| Ok(Self::Archive(archive)), Err)
    }

    /// For a file that must be text.
    pub fn into_source(self, path: &Path) -> Result<Source<'a>> {
        if let Self::Text(source) = self { Ok(source) } else { Err(not_text().in_file(path)) }
    }
}

fn unpack(bytes: Bytes) -> io::Result<Bytes> {
    let (start, bytes) = peek(bytes)?;
    Ok(match start[..] {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(BufReader::with_capacity(BUFFER_BYTES, bytes))),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Box::new(zstd::Decoder::new(bytes)?)
        }
        _ => bytes,
    })
}

fn not_text() -> Error {
    Error::input("this is not a text file that can be read; if it is UTF-16, give --encoding utf-16le")
}

fn hold(reader: impl Read, path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(MAX_HELD_BYTES).read_to_end(&mut bytes).map_err(Error::io(path))? as u64 == MAX_HELD_BYTES
    {
        let limit = MAX_HELD_BYTES >> 20;
        let problem =
            format!("it is past the limit of {limit} MB; save it as CSV, or as a plain Parquet file");
        return Err(Error::input(problem).in_file(path));
    }
    Ok(bytes)
}

impl<'a> Source<'a> {
    /// Opens a file that must be text.
    pub fn open(path: &Path, encoding: Option<&str>) -> Result<Self> {
        Content::open(path, encoding)?.into_source(path)
    }

    fn new(path: &Path, bytes: Bytes<'a>, encoding: Option<&'static Encoding>) -> io::Result<Self> {
        let used = encoding.unwrap_or(UTF_8);
        let mut builder = DecodeReaderBytesBuilder::new();
        builder.encoding(Some(used).filter(|&used| used != UTF_8)).utf8_passthru(true).strip_bom(true);
        let text: Bytes<'a> = Box::new(builder.build(bytes));
        let mut rest = BufReader::with_capacity(BUFFER_BYTES, text);
        let mut sample = Vec::new();
        rest.by_ref().take(SAMPLE_BYTES).read_to_end(&mut sample)?;
        let line_end = line_end(&sample);
        rest.by_ref().take(MAX_RECORD_BYTES as u64).read_until(line_end, &mut sample)?;
        let is_whole = rest.fill_buf()?.is_empty();
        Ok(Self { sample, is_whole, decoding: Decoding(used), rest, path: path.to_owned() })
    }

    /// Calls `take` with each line, without its ending, and with its number.
    pub fn lines(
        self,
        mut take: impl FnMut(std::result::Result<&str, String>, u64) -> Result<()>,
    ) -> Result<()> {
        let decoding = self.decoding;
        let path = self.path.clone();
        let line_end = line_end(&self.sample);
        let mut reader = self.into_reader();
        let mut bytes = Vec::new();
        for line in 1.. {
            bytes.clear();
            match reader
                .by_ref()
                .take(MAX_RECORD_BYTES as u64 + 1)
                .read_until(line_end, &mut bytes)
                .map_err(Error::io(&path))?
            {
                0 => break,
                1..=MAX_RECORD_BYTES => take(decoding.text(bytes.trim_ascii_end(), line), line)?,
                _ => take(Err(too_long()), line)?,
            }
        }
        Ok(())
    }

    /// The whole text of a small file.
    pub fn text(self) -> Result<String> {
        let path = self.path.clone();
        let mut text = String::new();
        self.lines(|line, _| {
            let line = line.and_then(|line| {
                if text.len() + line.len() > MAX_RECORD_BYTES { Err(too_long()) } else { Ok(line) }
            });
            text.extend([line.map_err(|problem| Error::input(problem).in_file(&path))?, "\n"]);
            Ok(())
        })?;
        Ok(text)
    }

    pub fn ending(&self) -> String {
        ending(&self.path)
    }

    /// The whole text, the sample included.
    pub fn into_reader(self) -> impl BufRead + use<'a> {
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

/// A file's extension in lower case, before any for compression.
pub fn ending(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz")
        .trim_end_matches(".zst")
        .rsplit_once('.')
        .map_or("", |parts| parts.1)
        .to_owned()
}

/// What ends the lines of a text: a line feed or, as on old Macs, a carriage return alone.
pub fn line_end(sample: &[u8]) -> u8 {
    if sample.contains(&b'\n') || !sample.contains(&b'\r') { b'\n' } else { b'\r' }
}

fn find_encoding(label: &str) -> Result<&'static Encoding> {
    [label.to_owned(), label.replace(['-', '_'], ""), label.replace('_', "-")]
        .iter()
        .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
        .ok_or_else(|| {
            Error::Setting(format!("--encoding {label:?} is unknown; try windows-1252, utf-16 or shift_jis"))
        })
}

/// The first bytes, and a reader that still has them.
fn peek(mut reader: Bytes) -> io::Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    reader.by_ref().take(foreign::START_BYTES).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(reader))))
}
