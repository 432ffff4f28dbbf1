//! What the columns' content says about one role.

pub enum Verdict<T> {
    Clear(T),
    Between(Vec<usize>),
    Nothing,
}
