//! A network of gates that makes one vector from a block of 3x3 vectors. A *node* is an input or a gate.

use rustc_hash::FxHashMap;

/// The nodes before the first gate: the three rows, and all ones.
pub(super) const ROWS: usize = 3;
pub(super) const ONES: usize = ROWS;
pub(super) const FIRST_GATE: usize = ONES + 1;

/// The value of a node, so many columns further on. A gate that several columns need is thus there only once.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Wire {
    pub(super) node: usize,
    pub(super) column: usize,
}

impl Wire {
    /// Both numbers are from 0 to 2.
    pub fn input(row: usize, column: usize) -> Self {
        Self { node: row, column }
    }

    #[cfg(target_arch = "x86_64")]
    pub(super) fn moved(self, columns: usize) -> Self {
        Self { column: self.column + columns, ..self }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    And,
    Or,
    Xor,
    /// The first, and not the second.
    AndNot,
}

impl Op {
    #[inline]
    pub fn apply(self, a: u64, b: u64) -> u64 {
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::AndNot => a & !b,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Gate {
    pub op: Op,
    pub inputs: [Wire; 2],
}

/// A network under construction.
#[derive(Clone, Default)]
pub(crate) struct Builder {
    gates: Vec<Gate>,
    nodes: FxHashMap<Gate, usize>,
}

impl Builder {
    pub fn gate(&mut self, op: Op, a: Wire, b: Wire) -> Wire {
        let column = a.column.min(b.column);
        let mut inputs = [a, b].map(|wire| Wire { column: wire.column - column, ..wire });
        if op != Op::AndNot {
            inputs.sort_unstable();
        }
        let gate = Gate { op, inputs };
        let node = *self.nodes.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            FIRST_GATE + self.gates.len() - 1
        });
        Wire { node, column }
    }

    pub fn not(&mut self, wire: Wire) -> Wire {
        self.gate(Op::Xor, wire, Wire { node: ONES, ..wire })
    }

    /// The network of the gates that `output` needs.
    pub fn finish(self, output: Wire) -> Network {
        let mut is_needed = vec![false; FIRST_GATE + self.gates.len()];
        is_needed[output.node] = true;
        for (index, gate) in self.gates.iter().enumerate().rev() {
            for input in gate.inputs {
                is_needed[input.node] |= is_needed[FIRST_GATE + index];
            }
        }
        let mut numbers = Vec::from_iter(0..FIRST_GATE);
        let mut gates = vec![];
        for (gate, &is_needed) in self.gates.iter().zip(&is_needed[FIRST_GATE..]) {
            numbers.push(FIRST_GATE + gates.len());
            if is_needed {
                gates.push(Gate {
                    inputs: gate.inputs.map(|wire| Wire { node: numbers[wire.node], ..wire }),
                    ..*gate
                });
            }
        }
        Network { gates, output: Wire { node: numbers[output.node], ..output } }
    }
}

/// Each gate follows those that it reads.
pub(crate) struct Network {
    pub(super) gates: Vec<Gate>,
    pub(super) output: Wire,
}

impl Network {
    /// The gates for each column.
    pub fn gate_count(&self) -> usize {
        self.gates.len()
    }

    pub(super) fn node_count(&self) -> usize {
        FIRST_GATE + self.gates.len()
    }

    #[cfg(target_arch = "x86_64")]
    pub(super) fn gate_at(&self, node: usize) -> Option<Gate> {
        self.gates.get(node.checked_sub(FIRST_GATE)?).copied()
    }

    /// For each node, how many columns past its own it depends on.
    #[cfg(target_arch = "x86_64")]
    pub(super) fn spans(&self) -> Vec<usize> {
        let mut spans = vec![0; FIRST_GATE];
        for gate in &self.gates {
            let [a, b] = gate.inputs.map(|wire| wire.column + spans[wire.node]);
            spans.push(a.max(b));
        }
        spans
    }
}
