//! A pattern in HashLife, from leap to leap.

use std::time::Instant;

use super::{
    Halt, Watch,
    collect::Futures,
    count, export, load,
    pace::Pace,
    step::Leap,
    store::{Root, Store},
};
use crate::{
    Error, Result,
    context::Context,
    life::{
        Rule,
        board::Counts,
        cells::Pattern,
        kernel::AnyRule,
        quadtree::{self, MOST_LEVEL, Tree},
    },
    memory::Share,
};

/// After an error or a [`Halt`], it has the cells that it had.
pub(crate) struct Universe {
    store: Store,
    root: Root,
    any_rule: Option<AnyRule>,
    pace: Pace,
    /// No root is taken whose tree needs more, since its cells could then not be saved.
    most_tree_bytes: u64,
    /// This is kept from when it is first asked for until the next leap.
    tree: Option<Tree>,
    /// The generations of the last leap.
    pub last_depth: u64,
}

impl Universe {
    /// The rule has no B0.
    pub fn load(pattern: &dyn Pattern, rule: Rule, watch: &mut Watch) -> Result<Self, Halt> {
        let bytes = watch.cx.memory.share(Share::HashLife);
        let most_tree_bytes = bytes / 4;
        let mut store = Store::new(bytes - most_tree_bytes, &watch.cx.memory)?;
        let root = load::root_of(pattern, &mut store, watch)?;
        if !export::fits(root, &store, most_tree_bytes) {
            return Err(Halt::Full);
        }
        let any_rule = (rule != Rule::LIFE).then(|| AnyRule::of(rule.transposed(), watch.cx.isa));
        Ok(Self { store, root, any_rule, pace: Pace::new(), most_tree_bytes, tree: None, last_depth: 0 })
    }

    pub fn tree(&mut self, cx: &Context) -> Result<&Tree> {
        let tree = match self.tree.take() {
            Some(tree) => tree,
            None => export::tree_of(self.root, &self.store, cx)?,
        };
        Ok(self.tree.insert(tree))
    }

    /// Makes one leap, of 1 to `most` generations, and returns how many.
    pub fn advance(
        &mut self,
        most: u64,
        on_progress: &dyn Fn(f64, u64),
        watch: &mut Watch,
    ) -> Result<u64, Halt> {
        // The short leaps come first, while a pattern that grows is still small.
        let exponent = self.pace.exponent.min(most.trailing_zeros());
        self.root = self.with_room(exponent, |this, exponent| {
            let began = Instant::now();
            let root = this.leap(exponent, on_progress, watch)?;
            if exponent == this.pace.exponent {
                this.pace.note(began.elapsed());
            }
            Ok(root)
        })?;
        Ok(self.last_depth)
    }

    /// Advances by one generation, and counts it.
    pub fn advance_and_count(&mut self, watch: &mut Watch) -> Result<Counts, Halt> {
        let (root, counts) = self.with_room(0, |this, exponent| {
            let root = this.leap(exponent, &|_, _| {}, watch)?;
            Ok((root, count::counts(this.root, root, &mut this.store, watch)?))
        })?;
        if counts.population == u64::MAX {
            return Err(quadtree::too_many_cells("the pattern").into());
        }
        self.root = root;
        Ok(counts)
    }

    /// Repeats an `attempt` that runs out of memory: first without the garbage, and then with shorter leaps.
    fn with_room<T>(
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
            self.root = self.store.collect(self.root, futures);
            collected = Some(futures);
        }
    }

    /// The root of 2^`exponent` generations later.
    fn leap(
        &mut self,
        exponent: u32,
        on_progress: &dyn Fn(f64, u64),
        watch: &mut Watch,
    ) -> Result<Root, Halt> {
        watch.cx.check()?;
        let on_progress = &|fraction| on_progress(fraction, 1 << exponent);
        let any_rule = self.any_rule.as_mut();
        let root = Leap { store: &mut self.store, any_rule, exponent, watch, on_progress }.make(self.root)?;
        if root.level > MOST_LEVEL {
            return Err(Error::limit("the pattern reaches past the limit of ±2^62 on coordinates").into());
        } else if !export::fits(root, &self.store, self.most_tree_bytes) {
            return Err(Halt::Full);
        } else if root.level == MOST_LEVEL {
            // Only such a root can have cells past the limit, which its tree refuses.
            export::tree_of(root, &self.store, watch.cx)?;
        }
        self.last_depth = 1 << exponent;
        Ok(root)
    }
}
