//! Figures, and the report: one HTML file with its data, figures, styles and script inside it.
//!
//! Every number comes from the tables, and every chart is drawn here. The script lays out views and follows links.

mod axes;
mod charts;
mod contest;
mod discretion;
mod figures;
mod home;
mod levels;
mod methods;
mod page;
mod part;
mod passages;
mod picture;
mod series;
mod svg;
mod timeline;
mod topic;
mod words;

pub use self::figures::Figure;
pub use self::page::Report;
pub use self::picture::save_figure;
