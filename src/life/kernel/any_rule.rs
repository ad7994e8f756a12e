//! The circuit that is made at run time for any rule but B3/S23.

use std::sync::Arc;

use arc_swap::ArcSwapOption;
use bytemuck::Zeroable;

use super::{polynomial::Polynomial, synthesis};
use crate::{
    life::{Rule, rule::BLOCKS},
    simd::{
        Isa, Line, Task, Vector,
        program::{Program, RESULTS_STEP, Rows},
    },
};

/// The process keeps the programs of so many rules, which take some tens of KiB each.
const KEPT_PROGRAMS: usize = 12;

/// The program for a rule, checked on all blocks. Its first row is the top one, and its columns run from left to right.
pub(crate) fn program_of(rule: Rule, isa: Isa) -> Arc<Program> {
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
        |program: &Arc<Program>| isa.run(Check { circuit: AnyRule::running(program.clone(), isa), rule });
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
    work: Vec<Line>,
    columns: Vec<Line>,
}

impl AnyRule {
    pub fn of(rule: Rule, isa: Isa) -> Self {
        let program = program_of(rule, isa);
        let polynomial = if program.is_compiled() { None } else { Polynomial::of(rule) };
        Self { polynomial, ..Self::running(program, isa) }
    }

    fn running(program: Arc<Program>, isa: Isa) -> Self {
        let (work_len, results_step) = program.work_len_and_step();
        let work = vec![Line::zeroed(); (work_len * isa.lanes() / 8).div_ceil(size_of::<Line>())];
        Self { program, polynomial: None, results_step, work, columns: vec![] }
    }

    /// Makes the next generation of the second of three rows, over the first.
    #[inline(always)]
    pub fn sweep<V: Vector>(&mut self, cells: &mut [V], rows: Rows) {
        match &self.polynomial {
            Some(polynomial) => polynomial.sweep(cells, rows),
            None => self.program.sweep(cells, rows, bytemuck::cast_slice_mut(&mut self.work)),
        }
    }

    /// Space for so many columns of three cells, for a caller whose rows must stay as they are.
    #[inline(always)]
    pub fn columns<V: Vector>(&mut self, count: usize) -> &mut [[V; 3]] {
        let lines = ((count + RESULTS_STEP) * size_of::<[V; 3]>()).div_ceil(size_of::<Line>());
        if self.columns.len() < lines {
            self.columns.resize(lines, Line::zeroed());
        }
        &mut bytemuck::cast_slice_mut(&mut self.columns).as_chunks_mut().0[..count]
    }

    /// Sweeps those [columns](Self::columns), and returns all but the outer two. The first of each is its result.
    #[inline(always)]
    pub fn sweep_columns<V: Vector>(&mut self, count: usize) -> &[[V; 3]] {
        let results = (count - 2 + self.results_step - 1) & !(self.results_step - 1);
        let mut columns = std::mem::take(&mut self.columns);
        self.sweep::<V>(
            bytemuck::cast_slice_mut(&mut columns),
            Rows { starts: [0, 1, 2], stride: 3, results },
        );
        self.columns = columns;
        let cells: &[V] = bytemuck::cast_slice(&self.columns);
        &cells.as_chunks().0[1..count - 1]
    }
}

/// Whether a circuit follows a rule on all blocks, in each column of two turns or more.
struct Check {
    circuit: AnyRule,
    rule: Rule,
}

impl Task for Check {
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
            self.circuit.sweep(&mut cells, Rows { starts: [0, 1, 2], stride: 3, results: RESULTS });
            let due = [0, 1, 2].map(|left| {
                let block_at = |lane| {
                    (0..9).fold(0, |block, place| {
                        block << 1 | u16::from(is_alive(lane, place / 3, left + place % 3))
                    })
                };
                vector_of(&|lane| self.rule.next_of_block(block_at(lane)))
            });
            (0..RESULTS)
                .all(|left| bytemuck::bytes_of(&cells[3 * (left + 1)]) == bytemuck::bytes_of(&due[left % 3]))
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
            for program in [Program::compiled(&network, isa), Program::interpreted(&network)].map(Arc::new) {
                assert!(
                    isa.run(Check { circuit: AnyRule::running(program.clone(), isa), rule }),
                    "{rule} with {isa:?}"
                );
                let other = Rule::from_fn(|block| rule.next_of_block(block) != (block == 0o725));
                assert!(!isa.run(Check { circuit: AnyRule::running(program.clone(), isa), rule: other }));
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
        assert!(Isa::available()[0].run(Check { circuit, rule }), "{rule}");
    }
    assert!(Polynomial::of("tlife".parse().unwrap()).is_none());
}
