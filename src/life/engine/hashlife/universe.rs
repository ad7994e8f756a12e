//! A pattern in HashLife. It advances in *leaps* of a power of two of generations.

use std::time::Instant;

use super::{
    Halt, StopCheck, collect::Futures, count, export, load, pace::LeapPace, step::Leap, tables::HashedNodes,
};
use crate::{
    Error, Result,
    life::{
        engine::kernel::AnyRule,
        model::{
            board::Counts,
            cells::Pattern,
            quadtree::{self, MOST_LEVEL, Root, Tree},
            rule::Rule,
        },
    },
    runtime::{compute::Compute, memory::Share},
};

/// After an error or a [`Halt`], it has the cells that it had.
pub(crate) struct Universe {
    tables: HashedNodes,
    root: Root,
    any_rule: Option<AnyRule>,
    pace: LeapPace,
    /// A leap fails if the [`Tree`] of its result would need more, since the cells could then not be saved.
    most_tree_bytes: u64,
    /// This is kept from when it is first asked for until the next leap.
    tree: Option<Tree>,
    /// The generations of the last leap.
    pub last_depth: u64,
}

impl Universe {
    /// The rule has no B0.
    pub fn load(pattern: &dyn Pattern, rule: Rule, stop: &mut StopCheck) -> Result<Self, Halt> {
        let bytes = stop.cx.memory.share(Share::HashLife);
        let most_tree_bytes = bytes / 4;
        let mut tables = HashedNodes::new(bytes - most_tree_bytes, &stop.cx.memory)?;
        let root = load::root_of(pattern, &mut tables, stop)?;
        if !export::fits(root, &tables, most_tree_bytes) {
            return Err(Halt::Full);
        }
        let any_rule = (rule != Rule::LIFE).then(|| AnyRule::of(rule.transposed(), stop.cx.isa));
        Ok(Self { tables, root, any_rule, pace: LeapPace::new(), most_tree_bytes, tree: None, last_depth: 0 })
    }

    pub fn tree(&mut self, cx: &Compute) -> Result<&Tree> {
        let tree = match self.tree.take() {
            Some(tree) => tree,
            None => export::tree_of(self.root, &self.tables, cx)?,
        };
        Ok(self.tree.insert(tree))
    }

    /// Makes one leap, of 1 to `most` generations, and returns how many.
    pub fn advance(
        &mut self,
        most: u64,
        on_progress: &dyn Fn(f64, u64),
        stop: &mut StopCheck,
    ) -> Result<u64, Halt> {
        // The short leaps come first, while a pattern that grows is still small.
        let exponent = self.pace.exponent.min(most.trailing_zeros());
        self.root = self.retrying_when_full(exponent, |this, exponent| {
            let began = Instant::now();
            let root = this.leap(exponent, on_progress, stop)?;
            if exponent == this.pace.exponent {
                this.pace.note(began.elapsed());
            }
            Ok(root)
        })?;
        Ok(self.last_depth)
    }

    /// Advances by one generation, and counts it.
    pub fn advance_and_count(&mut self, stop: &mut StopCheck) -> Result<Counts, Halt> {
        let (root, counts) = self.retrying_when_full(0, |this, exponent| {
            let root = this.leap(exponent, &|_, _| {}, stop)?;
            Ok((root, count::counts(this.root, root, &mut this.tables, stop)?))
        })?;
        if counts.population == u64::MAX {
            return Err(quadtree::too_many_cells("the pattern").into());
        }
        self.root = root;
        Ok(counts)
    }

    /// Repeats an `attempt` that runs out of memory: first without the garbage, and then with shorter leaps.
    fn retrying_when_full<T>(
        &mut self,
        mut exponent: u32,
        mut attempt: impl FnMut(&mut Self, u32) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        self.tree = None;
        let mut collected = None;
        loop {
            match attempt(self, exponent) {
                Err(Halt::Full) => {}
                outcome => return outcome,
            }
            let futures = match collected {
                None => Futures::Kept,
                Some(Futures::Kept) if exponent == 0 => Futures::Forgotten,
                Some(Futures::Forgotten) => return Err(Halt::Full),
                Some(Futures::Kept) => {
                    exponent = exponent.saturating_sub(2);
                    self.pace.hold(exponent);
                    Futures::Kept
                }
            };
            self.root = self.tables.collect(self.root, futures);
            collected = Some(futures);
        }
    }

    /// The root of 2^`exponent` generations later.
    fn leap(
        &mut self,
        exponent: u32,
        on_progress: &dyn Fn(f64, u64),
        stop: &mut StopCheck,
    ) -> Result<Root, Halt> {
        stop.cx.check()?;
        let on_progress = &|fraction| on_progress(fraction, 1 << exponent);
        let any_rule = self.any_rule.as_mut();
        let root =
            Leap { tables: &mut self.tables, any_rule, exponent, stop, on_progress }.make(self.root)?;
        if root.level > MOST_LEVEL {
            return Err(Error::limit("the pattern reaches past the limit of ±2^62 on coordinates").into());
        } else if !export::fits(root, &self.tables, self.most_tree_bytes) {
            return Err(Halt::Full);
        } else if root.level == MOST_LEVEL {
            // Only such a root can have cells past the limit, which its tree refuses.
            export::tree_of(root, &self.tables, stop.cx)?;
        }
        self.last_depth = 1 << exponent;
        Ok(root)
    }
}
