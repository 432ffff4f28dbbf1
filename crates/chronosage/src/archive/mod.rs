//! The container of models, checkpoints and messages: a checked envelope around named arrays and one JSON header.
//!
//! ```text
//! 16 bytes magic · u32 format · u32 CRC-32 of the payload · u64 length of the payload · payload (safetensors)
//! ```

mod element;
mod kind;
mod packing;
mod reader;
mod store;
mod writer;

pub use self::kind::Kind;
pub use self::reader::Reader;
pub use self::writer::Writer;
