//! The inner loops that advance cells. They use no I/O and no threads.
//!
//! A *circuit* is a rule as logic gates on vectors, in which each bit, or *lane*, is a cell. B3/S23 has its own
//! (`circuit`), and any other rule gets one at run time (`any_rule`). A *kernel* lays cells out in lanes, and runs a
//! circuit over them:
//!
//! | kernel | what it advances | for |
//! |---|---|---|
//! | `ring` | whole rows of a board, by many generations at once | the dense engine |
//! | `window` | sixteen tiles, with the cells around them | tiles, on a bounded board and on the plane; and the census |
//! | `square` | 64x64 cells | HashLife |
//! | `flock` | a few small boards, side by side | sweeps |
//! | `rimmed` | a board whose edges are joined in any way | small boards, and the rarer topologies |
//! | `chance` | the same, with the random bits of `random_bits` | an update rate or noise |
//!
//! The first two make two rows at once, which saves gates. The others share the loop in `triples`.

mod any_rule;
mod bit_count;
mod borders;
mod chance;
mod circuit;
mod count;
mod flock;
mod flock_rim;
mod lanes;
mod polynomial;
mod random_bits;
mod rimmed;
mod rimmed_step;
mod ring;
mod signals;
mod square;
mod synthesis;
#[cfg(test)]
mod tests;
mod triples;
mod window;

pub(crate) use any_rule::AnyRule;
pub(crate) use borders::{Walls, Wrap};
pub(crate) use chance::ChanceKernel;
use circuit::{Life, Sum, SumCircuit};
pub(crate) use count::PanelCounter;
pub(crate) use flock::{Flock, FlockAdvance, FlockLayout, FlockStepper};
pub(crate) use lanes::{LEAST_VECTORS, Mask, VECTORS_STEP};
use polynomial::Polynomial;
pub(crate) use rimmed::Rimmed;
pub(crate) use rimmed_step::{BAND_ROWS, BandCircuit, StepBand, StepColumns};
pub(crate) use ring::{FeedRing, PanelIo, Ring, RingShape};
pub(crate) use square::StepSquare;
use triples::step_triples_by_sums;
pub(crate) use window::{BATCH, RIM, WINDOW_SIDE, Window, WindowArea, Windows};
