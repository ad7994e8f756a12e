//! The circuit that is made at run time for any rule but B3/S23.
//!
//! `synthesis` finds a network of gates for the rule, and `simd::program` compiles or interprets it. The result is
//! checked on all 512 blocks of 3x3 cells before it is used. A Life-like rule is never interpreted here, since the
//! fixed circuit in `polynomial` is faster than that.

use std::sync::Arc;

use arc_swap::ArcSwapOption;
use bytemuck::Zeroable;

use super::{polynomial::Polynomial, synthesis};
use crate::{
    life::model::rule::{BLOCKS, Rule},
    simd::{
        CacheLine, Isa, Task, Vector,
        program::{Program, RESULTS_STEP, ThreeRows},
    },
};

/// The process keeps the programs of so many rules, which take some tens of KiB each.
const KEPT_PROGRAMS: usize = 12;

/// The program for a rule, checked on all blocks. Its first row is the top one, and its columns run from left to right.
fn program_of(rule: Rule, isa: Isa) -> Arc<Program> {
    /// The newest comes first. There is no lock, since the child of a fork could find one held for ever.
    static KEPT: ArcSwapOption<Vec<(Rule, Isa, Arc<Program>)>> = ArcSwapOption::const_empty();
    let is_wanted = |(own, own_isa, _): &&(Rule, Isa, _)| (own, *own_isa) == (&rule, isa);
    if let Some((.., program)) = KEPT.load().iter().flat_map(|kept| kept.iter()).find(is_wanted) {
        return program.clone();
    }
    let program = checked_program(rule, isa);
    KEPT.rcu(|kept| {
        let others = kept.iter().flat_map(|kept| kept.iter()).filter(|entry| !is_wanted(entry)).cloned();
        Some(Arc::new([(rule, isa, program.clone())].into_iter().chain(others).take(KEPT_PROGRAMS).collect()))
    });
    program
}

fn checked_program(rule: Rule, isa: Isa) -> Arc<Program> {
    let network = synthesis::network_of(rule);
    let is_right =
        |program: &Arc<Program>| isa.run(CheckRule { circuit: AnyRule::running(program.clone(), isa), rule });
    let checked = |program| Some(Arc::new(program)).filter(is_right);
    let program =
        checked(Program::compiled(&network, isa)).or_else(|| checked(Program::interpreted(&network)));
    program.expect("a network follows the rule that it was made for")
}

/// A rule's circuit, and one thread's working space for it.
#[derive(Clone)]
pub(crate) struct AnyRule {
    program: Arc<Program>,
    /// This takes the place of a program that would be interpreted, if the rule is Life-like.
    pub(super) polynomial: Option<Polynomial>,
    results_step: usize,
    work: Vec<CacheLine>,
    triples: Vec<CacheLine>,
}

impl AnyRule {
    pub fn of(rule: Rule, isa: Isa) -> Self {
        let program = program_of(rule, isa);
        let polynomial = if program.is_compiled() { None } else { Polynomial::of(rule) };
        Self { polynomial, ..Self::running(program, isa) }
    }

    fn running(program: Arc<Program>, isa: Isa) -> Self {
        let (work_len, results_step) = program.work_len_and_step();
        let work = vec![CacheLine::zeroed(); (work_len * isa.lanes() / 8).div_ceil(size_of::<CacheLine>())];
        Self { program, polynomial: None, results_step, work, triples: vec![] }
    }

    /// Makes the next generation of the second of three rows, over the first.
    #[inline(always)]
    pub fn step_row<V: Vector>(&mut self, cells: &mut [V], rows: ThreeRows) {
        match &self.polynomial {
            Some(polynomial) => polynomial.step_row(cells, rows),
            None => self.program.step_row(cells, rows, bytemuck::cast_slice_mut(&mut self.work)),
        }
    }

    /// The next generation of a line of `len` [triples](super::triples), without its two ends. Each result is the first
    /// of three vectors. The triples are copied, since a program overwrites its input.
    #[inline(always)]
    pub(super) fn next_of_triples<V: Vector>(
        &mut self,
        len: usize,
        mut triple_at: impl FnMut(usize) -> [V; 3],
    ) -> &[[V; 3]] {
        let mut buffer = std::mem::take(&mut self.triples);
        let cache_lines = ((len + RESULTS_STEP) * size_of::<[V; 3]>()).div_ceil(size_of::<CacheLine>());
        if buffer.len() < cache_lines {
            buffer.resize(cache_lines, CacheLine::zeroed());
        }
        let cells: &mut [V] = bytemuck::cast_slice_mut(&mut buffer);
        for (index, triple) in cells.as_chunks_mut().0[..len].iter_mut().enumerate() {
            *triple = triple_at(index);
        }
        // This rounds up to the step, which is a power of two, without a division.
        let results = (len - 2 + self.results_step - 1) & !(self.results_step - 1);
        self.step_row(cells, ThreeRows { starts: [0, 1, 2], stride: 3, results });
        self.triples = buffer;
        let cells: &[V] = bytemuck::cast_slice(&self.triples);
        &cells.as_chunks().0[1..len - 1]
    }
}

/// Whether a circuit follows a rule on all blocks, in so many columns that a compiled program goes round its loop
/// several times.
struct CheckRule {
    circuit: AnyRule,
    rule: Rule,
}

impl Task for CheckRule {
    type Output = bool;

    fn run<V: Vector>(mut self) -> bool {
        const RESULTS: usize = 4 * RESULTS_STEP;
        // Each lane repeats the three columns of one block.
        (0..usize::from(BLOCKS)).step_by(V::LANES).all(|first| {
            let is_alive = |lane: usize, row: usize, column: usize| {
                (first + lane) & 0o400 >> (3 * row + column % 3) != 0
            };
            let vector_of = |has: &dyn Fn(usize) -> bool| {
                let mut vector = V::zeroed();
                for lane in (0..V::LANES).filter(|&lane| has(lane)) {
                    bytemuck::bytes_of_mut(&mut vector)[lane / 8] |= 1 << (lane % 8);
                }
                vector
            };
            let block: [V; 9] =
                std::array::from_fn(|place| vector_of(&|lane| is_alive(lane, place % 3, place / 3)));
            let mut cells: Vec<V> = block.into_iter().cycle().take(3 * (RESULTS + 2)).collect();
            self.circuit.step_row(&mut cells, ThreeRows { starts: [0, 1, 2], stride: 3, results: RESULTS });
            let expected = [0, 1, 2].map(|left| {
                let block_at = |lane| {
                    (0..9).fold(0, |block, place| {
                        block << 1 | u16::from(is_alive(lane, place / 3, left + place % 3))
                    })
                };
                vector_of(&|lane| self.rule.next_of_block(block_at(lane)))
            });
            (0..RESULTS).all(|left| {
                bytemuck::bytes_of(&cells[3 * (left + 1)]) == bytemuck::bytes_of(&expected[left % 3])
            })
        })
    }
}

#[test]
fn compiled_and_interpreted_programs_follow_their_rules() {
    let copies = (0..9).map(|bit| Rule::from_fn(|block| block >> bit & 1 == bit % 2));
    let constant = [0, 0x1ff].map(|mask| Rule::from_masks(mask, mask));
    let named = ["B3/S23", "B0134/S268", "tlife", "B2/S34H", "B03/S012V"].map(|rule| rule.parse().unwrap());
    for rule in copies.chain(constant).chain(named).chain((0..6).map(Rule::tangled)) {
        let network = synthesis::network_of(rule);
        for isa in Isa::available() {
            let compiled = Program::compiled(&network, isa);
            // These are the vectors of AVX2, of AVX-512 and of its simulation.
            assert_eq!(compiled.is_compiled(), cfg!(target_arch = "x86_64") && isa.lanes() >= 256);
            for program in [compiled, Program::interpreted(&network)].map(Arc::new) {
                assert!(
                    isa.run(CheckRule { circuit: AnyRule::running(program.clone(), isa), rule }),
                    "{rule} with {isa:?}"
                );
                let other = Rule::from_fn(|block| rule.next_of_block(block) != (block == 0o725));
                assert!(!isa.run(CheckRule { circuit: AnyRule::running(program.clone(), isa), rule: other }));
            }
        }
    }
}

#[test]
fn the_polynomial_follows_every_life_like_rule() {
    // Its coefficients are linear in the rule, so the rules of one count each stand for all.
    let of_one_count = (0..9).flat_map(|count| [(1 << count, 0), (0, 1 << count)]);
    for (birth, survival) in of_one_count.chain([(0, 0), (0x1ff, 0x1ff), (0xa8, 0x11a)]) {
        let rule = Rule::from_masks(birth, survival);
        let circuit = AnyRule::of(rule, Isa::available()[0]);
        assert!(circuit.polynomial.is_some());
        assert!(Isa::available()[0].run(CheckRule { circuit, rule }), "{rule}");
    }
    assert!(Polynomial::of("tlife".parse().unwrap()).is_none());
}
