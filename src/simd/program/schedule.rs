//! Puts the gates for a row in order: a start, and then a loop. Each *turn* of the loop makes a few columns.
//!
//! Here a wire's column counts from the first that a turn reads. What depends on its first two alone was made by the
//! turn before, and is *carried* over in memory. So nothing is made twice, and no cell is read after it is overwritten.

use rustc_hash::FxHashSet;

use super::network::{Network, ROWS, Wire};

pub(super) enum Action {
    /// Reads a row at the present column.
    Load(Wire),
    /// Makes a value from these others.
    Make(Wire, Vec<Wire>),
    /// Writes the result of the column before the present one.
    Store(Wire),
    NextColumn,
    /// Keeps a value as the carried one with this number.
    Carry(Wire, usize),
}

impl Action {
    pub fn reads(&self) -> &[Wire] {
        match self {
            Self::Load(_) | Self::NextColumn => &[],
            Self::Make(_, inputs) => inputs,
            Self::Store(value) | Self::Carry(value, _) => std::slice::from_ref(value),
        }
    }
}

pub(super) struct Schedule {
    pub start: Vec<Action>,
    pub turn: Vec<Action>,
    pub carried: Vec<Wire>,
}

impl Schedule {
    /// `inputs` has the wires that each node is made from. A turn makes at least two `columns`.
    pub fn new(network: &Network, inputs: &[Vec<Wire>], columns: usize) -> Self {
        let spans = network.spans();
        let mut turn = Planner::new(inputs, |wire: Wire| wire.column + spans[wire.node] < 2);
        for column in 0..columns {
            turn.load(column + 2);
            let result = network.output.moved(column);
            turn.make(result);
            turn.actions.extend([Action::Store(result), Action::NextColumn]);
        }
        let carried = turn.carried.clone();
        turn.carry(&carried, columns);
        let mut start = Planner::new(inputs, |_| false);
        for column in 0..2 {
            start.load(column);
            start.actions.push(Action::NextColumn);
        }
        start.carry(&carried, 0);
        Self { start: start.actions, turn: turn.actions, carried }
    }
}

struct Planner<'a, F> {
    inputs: &'a [Vec<Wire>],
    is_carried: F,
    actions: Vec<Action>,
    known: FxHashSet<Wire>,
    carried: Vec<Wire>,
}

impl<'a, F: Fn(Wire) -> bool> Planner<'a, F> {
    fn new(inputs: &'a [Vec<Wire>], is_carried: F) -> Self {
        Self { inputs, is_carried, actions: vec![], known: FxHashSet::default(), carried: vec![] }
    }

    fn load(&mut self, column: usize) {
        for wire in (0..ROWS).map(|row| Wire::input(row, column)) {
            self.known.insert(wire);
            self.actions.push(Action::Load(wire));
        }
    }

    fn make(&mut self, wire: Wire) {
        if !self.known.insert(wire) {
            return;
        }
        if (self.is_carried)(wire) {
            self.carried.push(wire);
            return;
        }
        let inputs: Vec<_> = self.inputs[wire.node].iter().map(|input| input.moved(wire.column)).collect();
        for &input in &inputs {
            self.make(input);
        }
        self.actions.push(Action::Make(wire, inputs));
    }

    /// Saves the `carried` values for the next turn, which starts so many `columns` later. All are made before any is overwritten.
    fn carry(&mut self, carried: &[Wire], columns: usize) {
        for wire in carried {
            self.make(wire.moved(columns));
        }
        let carries =
            carried.iter().enumerate().map(|(number, wire)| Action::Carry(wire.moved(columns), number));
        self.actions.extend(carries);
    }
}
