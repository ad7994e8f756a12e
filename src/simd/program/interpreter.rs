//! Runs a network on any CPU, a gate at a time over a stretch of columns.

use super::network::{FIRST_GATE, Network, ONES, Op};
use crate::simd::Vector;

/// The most columns in a stretch.
pub(super) const MOST_COLUMNS: usize = 26;
/// A slot holds a node's values along a stretch. Gates read up to two past them, and the results of that go unused.
const SLOT: usize = MOST_COLUMNS + 2;

pub(super) struct Interpreter {
    /// The places of each gate's two inputs and of its result.
    steps: Vec<(Op, [usize; 3])>,
    output: usize,
    slots: usize,
}

impl Interpreter {
    pub fn new(network: &Network) -> Self {
        let mut last_reader = vec![0; network.node_count()];
        for (index, gate) in network.gates.iter().enumerate() {
            for input in gate.inputs {
                last_reader[input.node] = index;
            }
        }
        let mut slot_of = Vec::from_iter(0..FIRST_GATE);
        let mut slots = FIRST_GATE;
        let mut free_slots = vec![];
        let mut steps = vec![];
        for (index, gate) in network.gates.iter().enumerate() {
            let slot = free_slots.pop().unwrap_or(slots);
            slots = slots.max(slot + 1);
            slot_of.push(slot);
            let [a, b] = gate.inputs.map(|wire| slot_of[wire.node] * SLOT + wire.column);
            steps.push((gate.op, [a, b, slot * SLOT]));
            for node in gate.inputs.map(|wire| wire.node) {
                if node >= FIRST_GATE && last_reader[node] == index && !free_slots.contains(&slot_of[node]) {
                    free_slots.push(slot_of[node]);
                }
            }
        }
        Self { steps, output: slot_of[network.output.node] * SLOT + network.output.column, slots }
    }

    /// The number of values in its working space.
    pub fn work_len(&self) -> usize {
        self.slots * SLOT
    }

    /// Where in the working space a row of the stretch goes. It is still there after a run.
    #[inline(always)]
    pub fn row<T>(work: &mut [T], row: usize) -> &mut [T] {
        &mut work[row * SLOT..][..MOST_COLUMNS]
    }

    /// Returns the results for all columns but the first and the last.
    #[inline(always)]
    pub fn run<'a, V: Vector>(&self, work: &'a mut [V]) -> &'a [V] {
        Self::row(work, ONES).fill(V::splat(0xff));
        for &(op, [a, b, result]) in &self.steps {
            // A gate never reads the slot that it writes.
            let (before, rest) = work.split_at_mut(result);
            let (own, after) = rest.split_at_mut(SLOT);
            let from = |place: usize| {
                if place < result { &before[place..] } else { &after[place - result - SLOT..] }
            };
            apply(op, &mut own[..MOST_COLUMNS], &from(a)[..MOST_COLUMNS], &from(b)[..MOST_COLUMNS]);
        }
        &work[self.output..][..MOST_COLUMNS - 2]
    }
}

#[inline(always)]
fn apply<V: Vector>(op: Op, results: &mut [V], a: &[V], b: &[V]) {
    macro_rules! each {
        ($a:ident, $b:ident => $value:expr) => {
            for ((result, &$a), &$b) in results.iter_mut().zip(a).zip(b) {
                *result = $value;
            }
        };
    }
    match op {
        Op::And => each!(a, b => a & b),
        Op::Or => each!(a, b => a | b),
        Op::Xor => each!(a, b => a ^ b),
        Op::AndNot => each!(a, b => a.and_not(b)),
    }
}
