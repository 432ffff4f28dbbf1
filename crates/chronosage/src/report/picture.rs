//! A figure as a file: SVG, PDF or PNG.

use std::io::{self, Write};
use std::path::Path;

use krilla::Document;
use krilla::metadata::Metadata;
use krilla::page::PageSettings;
use krilla_svg::{SurfaceExt, SvgSettings};
use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::{Options, Tree};

use crate::error::{Error, Result};
use crate::output::{FileKind, MAKER};

/// Pixels for each unit of the drawing. A large chart is then 300 to the inch at the width of a page.
const SCALE: f32 = 3.0;
const DOTS_A_METRE: u32 = 11_811;
/// 200 MB. A taller figure gets a coarser grain.
const MOST_PIXELS: f32 = 5e7;
/// PDF's unit is a point, and the drawing's is a 96th of an inch.
const POINTS: f32 = 0.75;

/// Writes a figure as PDF or PNG if the path ends so, and else as the SVG that it is. An existing file is replaced only
/// if it is a figure too.
pub fn save_figure(path: impl AsRef<Path>, svg: &str) -> Result<()> {
    let path = path.as_ref();
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match &ending[..] {
        "pdf" => FileKind::Figure.write(path, |out| write_pdf(&parse(svg)?, out)),
        "png" => FileKind::Figure.write(path, |out| write_png(&parse(svg)?, out)),
        "jpg" | "jpeg" | "gif" | "webp" | "tif" | "tiff" | "bmp" | "eps" | "ps" | "emf" => {
            Err(Error::Setting(format!("a figure cannot be written as .{ending}; use .svg, .pdf or .png")))
        }
        _ => FileKind::Figure.save(path, svg),
    }
}

fn failed(cause: impl std::fmt::Debug) -> Error {
    io::Error::other(format!("the figure could not be drawn: {cause:?}")).into()
}

/// The bundled font serves where the machine has none of those that the figure names. Other scripts need the machine's.
fn parse(svg: &str) -> Result<Tree> {
    let mut options = Options::default();
    let fonts = options.fontdb_mut();
    fonts.load_font_data(dejavu::sans::regular().to_vec());
    fonts.load_font_data(dejavu::sans::bold().to_vec());
    let bundled = fonts.faces().next().map_or_default(|face| face.families[0].0.clone());
    fonts.load_system_fonts();
    fonts.set_sans_serif_family(bundled);
    Tree::from_str(svg, &options).map_err(failed)
}

fn write_pdf(tree: &Tree, out: &mut dyn Write) -> Result<()> {
    let size = krilla::geom::Size::from_wh(POINTS * tree.size().width(), POINTS * tree.size().height());
    let size = size.ok_or_else(|| failed(tree.size()))?;
    let mut document = Document::new();
    document.set_metadata(Metadata::new().creator(MAKER.into()));
    let mut page = document.start_page_with(PageSettings::new(size));
    let mut surface = page.surface();
    surface.draw_svg(tree, size, SvgSettings::default());
    surface.finish();
    page.finish();
    Ok(out.write_all(&document.finish().map_err(failed)?)?)
}

fn write_png(tree: &Tree, out: &mut dyn Write) -> Result<()> {
    let scale = SCALE.min((MOST_PIXELS / (tree.size().width() * tree.size().height())).sqrt());
    let [width, height] =
        [tree.size().width(), tree.size().height()].map(|side| (scale * side).ceil() as u32);
    let mut pixels = Pixmap::new(width, height).ok_or_else(|| failed(tree.size()))?;
    pixels.fill(Color::WHITE);
    resvg::render(tree, Transform::from_scale(scale, scale), &mut pixels.as_mut());
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_pixel_dims(Some(png::PixelDimensions {
        xppu: DOTS_A_METRE,
        yppu: DOTS_A_METRE,
        unit: png::Unit::Meter,
    }));
    encoder.add_text_chunk("Software".into(), MAKER.into()).map_err(failed)?;
    let mut writer = encoder.write_header().map_err(io::Error::from)?;
    writer.write_image_data(pixels.data()).map_err(io::Error::from)?;
    Ok(writer.finish().map_err(io::Error::from)?)
}
