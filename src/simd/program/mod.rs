//! Runs a network of logic gates that is known only at run time. It makes one row of vectors from three.
//!
//! Gates are only fast while their values stay in registers, so with AVX2 or AVX-512 a network becomes machine code:
//!
//! ```text
//! network -> ternary (AVX-512 only) -> schedule -> registers -> x86 -> machine_code
//! ```
//!
//! On other CPUs, and where the system refuses executable memory, the `interpreter` runs it.

#[cfg(all(test, target_arch = "x86_64"))]
mod emulator;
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

use self::interpreter::{Interpreter, MOST_COLUMNS};
pub(crate) use self::network::{Builder, Network, Op, Wire};
use super::{Isa, Vector};

/// Every program accepts a number of results that is a multiple of this.
pub(crate) const RESULTS_STEP: usize = 8;

/// Three rows in a slice. Each has a column more on either side than there are results.
#[derive(Clone, Copy)]
pub(crate) struct ThreeRows {
    /// The index of the first vector of each row.
    pub starts: [usize; 3],
    /// The vectors from one column to the next.
    pub stride: usize,
    /// The number of columns to compute.
    pub results: usize,
}

/// A network that is ready to run.
pub(crate) struct Program {
    interpreter: Interpreter,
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

    /// The vectors of working space that [`Self::step_row`] takes, and what its number of results must be a multiple of.
    pub fn work_len_and_step(&self) -> (usize, usize) {
        #[cfg(target_arch = "x86_64")]
        if let Some(code) = &self.machine_code {
            return (code.slots, code.turn_columns);
        }
        (self.interpreter.work_len(), 1)
    }

    /// Computes a result from each block of 3x3 vectors, and writes it over the middle of the block's first row.
    #[inline(always)]
    pub fn step_row<V: Vector>(&self, cells: &mut [V], rows: ThreeRows, work: &mut [V]) {
        #[cfg(target_arch = "x86_64")]
        if let Some(code) = &self.machine_code {
            return code.step_row(cells, rows, work);
        }
        let ThreeRows { starts, stride, results } = rows;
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
            let made = self.interpreter.run(work);
            for (column, &result) in made[..count].iter().enumerate() {
                cells[starts[0] + (first + column + 1) * stride] = result;
            }
        }
    }
}
