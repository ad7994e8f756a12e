//! Networks of gates that are known only at run time, and their sweep along three rows of vectors.
//!
//! Gates only pay while their values stay in registers, so on x86-64 a network becomes machine code. Elsewhere it is
//! interpreted.

mod interpreter;
#[cfg(target_arch = "x86_64")]
mod machine_code;
mod network;
#[cfg(target_arch = "x86_64")]
mod registers;
#[cfg(target_arch = "x86_64")]
mod schedule;
#[cfg(target_arch = "x86_64")]
mod ternary;
#[cfg(target_arch = "x86_64")]
mod x86;

use self::interpreter::MOST_COLUMNS;
pub(crate) use self::{
    interpreter::Interpreter,
    network::{Builder, Network, Op, Wire},
};
use super::{Isa, Vector};

/// Any program can make a multiple of so many results.
pub(crate) const RESULTS_STEP: usize = 8;

/// Three rows in a slice. Each has a column more on either side than there are results.
#[derive(Clone, Copy)]
pub(crate) struct Rows {
    pub starts: [usize; 3],
    /// The vectors from one column to the next.
    pub stride: usize,
    pub results: usize,
}

pub(crate) struct Program {
    pub interpreter: Interpreter,
    #[cfg(target_arch = "x86_64")]
    machine_code: Option<machine_code::MachineCode>,
}

impl Program {
    pub fn interpreted(network: &Network) -> Self {
        Self {
            interpreter: Interpreter::new(network),
            #[cfg(target_arch = "x86_64")]
            machine_code: None,
        }
    }

    /// The fastest program for the vectors of `_isa`.
    pub fn compiled(network: &Network, _isa: Isa) -> Self {
        Self {
            interpreter: Interpreter::new(network),
            #[cfg(target_arch = "x86_64")]
            machine_code: machine_code::MachineCode::new(network, _isa),
        }
    }

    pub fn is_compiled(&self) -> bool {
        #[cfg(target_arch = "x86_64")]
        if self.machine_code.is_some() {
            return true;
        }
        false
    }

    /// The vectors of working space that a sweep takes, and the number that its results are a multiple of.
    pub fn work_len_and_step(&self) -> (usize, usize) {
        #[cfg(target_arch = "x86_64")]
        if let Some(code) = &self.machine_code {
            return (code.slots, code.turn_columns);
        }
        (self.interpreter.work_len(), 1)
    }

    /// Writes each result over the first row, in the middle one of its three columns.
    #[inline(always)]
    pub fn sweep<V: Vector>(&self, cells: &mut [V], rows: Rows, work: &mut [V]) {
        #[cfg(target_arch = "x86_64")]
        if let Some(code) = &self.machine_code {
            return code.sweep(cells, rows, work);
        }
        let Rows { starts, stride, results } = rows;
        let mut overwritten = cells[starts[0]];
        for first in (0..results).step_by(MOST_COLUMNS - 2) {
            let count = (results - first).min(MOST_COLUMNS - 2);
            for (row, start) in starts.into_iter().enumerate() {
                for (column, cell) in Interpreter::row(work, row)[..count + 2].iter_mut().enumerate() {
                    *cell = cells[start + (first + column) * stride];
                }
            }
            let top = Interpreter::row(work, 0);
            top[0] = overwritten;
            overwritten = top[count];
            let made = self.interpreter.run::<V, MOST_COLUMNS>(work, V::splat(0xff));
            for (column, &result) in made[..count].iter().enumerate() {
                cells[starts[0] + (first + column + 1) * stride] = result;
            }
        }
    }
}
