//! Rows and their cells.

use std::borrow::Cow;

use crate::findings::Direction;
use crate::story::StoryKind;

/// One value of a table.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    /// No value.
    Empty,
    /// A whole number.
    Count(u64),
    /// Always finite.
    Number(f32),
    /// Text, which may be a user's.
    Text(Cow<'a, str>),
}

/// A line of a table.
pub trait Row {
    /// The names of the columns.
    const COLUMNS: &'static [&'static str];

    /// The values, in the order of the columns.
    fn cells(&self) -> Vec<Cell<'_>>;
}

pub(crate) trait ToCell {
    fn cell(&self) -> Cell<'_>;
}

macro_rules! cells {
    ($($kind:ty: $value:ident => $cell:expr;)*) => {$(
        impl ToCell for $kind {
            fn cell(&self) -> Cell<'_> {
                let $value = self;
                $cell
            }
        }
    )*};
}

cells! {
    usize: count => Cell::Count(*count as u64);
    u64: count => Cell::Count(*count);
    f32: number => if number.is_finite() { Cell::Number(*number) } else { Cell::Empty };
    &str: text => Cell::Text(Cow::Borrowed(text));
    String: text => Cell::Text(Cow::Borrowed(text));
    Cow<'_, str>: text => Cell::Text(Cow::Borrowed(text));
    Direction: direction => Cell::Text(direction.name().into());
    StoryKind: kind => Cell::Text(kind.name().into());
    Vec<&str>: words => Cell::Text(words.join(" ").into());
}

impl<T: ToCell> ToCell for Option<T> {
    fn cell(&self) -> Cell<'_> {
        self.as_ref().map_or(Cell::Empty, T::cell)
    }
}

/// Defines a struct whose fields are a table's columns.
macro_rules! row {
    ($(#[$about:meta])* $name:ident $(<$life:lifetime>)? { $($(#[$doc:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[non_exhaustive]
        pub struct $name $(<$life>)? { $($(#[$doc])* pub $field: $kind,)* }

        impl $(<$life>)? $crate::tables::Row for $name $(<$life>)? {
            const COLUMNS: &'static [&'static str] = &[$(stringify!($field)),*];

            fn cells(&self) -> Vec<$crate::tables::Cell<'_>> {
                vec![$($crate::tables::ToCell::cell(&self.$field)),*]
            }
        }
    };
}
pub(crate) use row;
