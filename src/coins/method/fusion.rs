//! The linear method. Whoever takes a neighbour of a peak loses the peak and gets its other neighbour, so
//! the three act as one coin. Once no peak is left, the row falls and then rises, and greed is best.

use super::Integer;

/// The residue of the coins so far. Fusing the residues of a row's parts gives the row's margin.
#[derive(Default)]
pub(in crate::coins) struct Fusion<T> {
    pub residue: Vec<T>,
    /// How many coins each fused one stands for, if moves are wanted.
    lengths: Option<Vec<usize>>,
}

impl<T: Integer> Fusion<T> {
    pub fn with_moves() -> Self {
        Self { residue: vec![], lengths: Some(vec![]) }
    }

    /// Starts again with `coins`.
    #[inline]
    pub fn of(&mut self, coins: impl Iterator<Item = T>) -> &Self {
        self.residue.clear();
        self.lengths.iter_mut().for_each(Vec::clear);
        self.extend(coins);
        self
    }

    #[inline]
    pub fn extend(&mut self, coins: impl Iterator<Item = T>) {
        coins.for_each(|mut coin| {
            let mut length = 1;
            while let [.., before, peak] = self.residue[..]
                && (peak >= before) & (peak >= coin)
            {
                coin = coin.minus(peak.minus(before));
                self.residue.truncate(self.residue.len() - 2);
                if let Some(lengths) = &mut self.lengths {
                    length += lengths.drain(self.residue.len()..).sum::<usize>();
                }
            }
            self.residue.push(coin);
            if let Some(lengths) = &mut self.lengths {
                lengths.push(length);
            }
        });
    }

    /// The fused coins in the order that greed takes them, each with its place and end.
    fn greedy(&self) -> impl Iterator<Item = (usize, u8)> {
        let mut left = 0..self.residue.len();
        std::iter::from_fn(move || match self.residue[left.clone()] {
            [first, .., last] if last > first => Some((left.next_back()?, b'R')),
            _ => Some((left.next()?, b'L')),
        })
    }

    #[inline]
    pub fn margin(&self) -> i128 {
        // Each step sees the margin from the other player's side.
        let last_movers = self.greedy().fold(0, |margin, (place, _)| self.residue[place].into() - margin);
        if self.residue.len() % 2 == 1 { last_movers } else { -last_movers }
    }

    /// Adds one best line of play, a letter a coin. A fused coin is played out from the end it is taken at.
    pub fn moves(&self, out: &mut Vec<u8>) {
        if let Some(lengths) = &self.lengths {
            self.greedy().for_each(|(place, end)| out.resize(out.len() + lengths[place], end));
        }
    }
}
