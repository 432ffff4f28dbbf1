pub mod lda;
