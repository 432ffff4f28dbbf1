//! Sums by column, for one sparse row after another.

pub struct Accumulator {
    sums: Vec<f32>,
    touched: Vec<u32>,
}

impl Accumulator {
    pub fn new(width: usize) -> Self {
        Self { sums: vec![0.0; width], touched: Vec::new() }
    }

    #[inline(always)]
    pub fn add(&mut self, column: usize, value: f32) {
        if self.sums[column] == 0.0 {
            self.touched.push(column as u32);
        }
        self.sums[column] += value;
    }

    #[inline(always)]
    pub fn get(&self, column: usize) -> f32 {
        self.sums[column]
    }

    /// The sums that are not zero, by rising column. Read to its end, it leaves the accumulator empty.
    pub fn drain(&mut self) -> impl Iterator<Item = (usize, f32)> {
        self.touched.sort_unstable();
        let take = |column: u32| (column as usize, std::mem::take(&mut self.sums[column as usize]));
        self.touched.drain(..).map(take).filter(|cell| cell.1 != 0.0)
    }

    pub fn clear(&mut self) {
        self.touched.drain(..).for_each(|column| self.sums[column as usize] = 0.0);
    }
}
