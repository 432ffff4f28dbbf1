#![allow(dead_code, missing_docs, unused_imports)]
mod error; mod strings; mod math; mod runtime; mod read; mod text; mod corpus; mod settings; mod fit;
#[cfg(test)] mod testing;
pub use {corpus::*, read::{Input, Record}, runtime::*, settings::*, error::*};
pub fn bench(){
  let a: Vec<String> = std::env::args().collect();
  let rt = Runtime::default().threads(a[3].parse().unwrap());
  let t = std::time::Instant::now();
  let c = Corpus::read(&[&a[1]], &Input::default(), &Preparation{tokenized:true,..Default::default()}, &rt).unwrap();
  println!("read {:?} {}", t.elapsed(), c.census.tokens);
  let s = Settings{topics:Some(a[2].parse().unwrap()), sweeps:Some(200), alpha:Some(0.1), beta:Some(0.01), seed: a.get(4).map_or(1,|s|s.parse().unwrap()), ..Default::default()};
  let r = rt.install(|| fit::lda::sample(&c,&s,&rt)).unwrap();
  println!("{:?} {:.1} M/s ll {}", t.elapsed(), c.census.tokens as f64*200e-6/t.elapsed().as_secs_f64(), r.log_joint/c.census.tokens as f64);
}
