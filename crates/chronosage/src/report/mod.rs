//! The report: one HTML file with its data, figures, styles and script inside it.
//!
//! Everything is worked out and drawn here. The script only lays out views and follows links.

mod contest;
mod figures;
mod methods;
mod page;
mod passages;
mod series;
mod svg;

pub use self::figures::Figure;
pub use self::page::Report;
