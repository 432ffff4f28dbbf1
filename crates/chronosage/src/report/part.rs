//! A part of the page's data. Each is packed alone, and unpacked when a view first needs it.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;

use crate::error::Result;
use crate::quotes::Place;

/// `script/page.d.ts` has the shapes of the data.
pub struct Part {
    pub id: String,
    pub data: Value,
    /// Those that its links lead to.
    pub places: Vec<Place>,
}

impl Part {
    /// As an element of the page. In this alphabet no text can end that element.
    pub fn pack(&self) -> Result<String> {
        let mut packed = GzEncoder::new(Vec::new(), Compression::default());
        packed.write_all(self.data.to_string().as_bytes())?;
        let letters = BASE64_STANDARD.encode(packed.finish()?);
        Ok(format!("<script type=\"application/gzip\" id=\"part-{}\">{letters}</script>\n", self.id))
    }
}

/// Four significant digits, so that a ratio of two still has three.
pub fn rounded(number: f32) -> f64 {
    super::svg::to_digits(number, 4)
}
