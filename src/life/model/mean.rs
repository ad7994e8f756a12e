//! The mean of some values, and its standard error.

/// Values are added one by one, by Welford's method.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Mean {
    count: u64,
    mean: f64,
    /// The sum of the squared distances from the mean.
    squares: f64,
}

impl Mean {
    pub(crate) fn add(&mut self, value: f64) {
        let distance = value - self.mean;
        self.count += 1;
        self.mean += distance / self.count as f64;
        self.squares += distance * (value - self.mean);
    }

    /// The mean of so many values, from what a table says of it.
    pub(crate) fn of(count: u64, mean: f64, standard_error: f64) -> Self {
        Self { count, mean, squares: standard_error.powi(2) * count as f64 * count.saturating_sub(1) as f64 }
    }

    /// Numbers that give it back exactly, wherever they are stored.
    pub(crate) fn to_bits(self) -> [u64; 3] {
        [self.count, self.mean.to_bits(), self.squares.to_bits()]
    }

    pub(crate) fn from_bits([count, mean, squares]: [u64; 3]) -> Self {
        Self { count, mean: f64::from_bits(mean), squares: f64::from_bits(squares) }
    }

    /// The number of values.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The mean, if there is a value.
    pub fn value(&self) -> Option<f64> {
        (self.count > 0).then_some(self.mean)
    }

    /// The sample's standard deviation over the root of its size, if there are two values or more.
    pub fn standard_error(&self) -> Option<f64> {
        (self.count > 1).then(|| (self.squares / (self.count - 1) as f64 / self.count as f64).sqrt())
    }
}
