//! One thread's part of a search: runs soups to their ends, and counts their objects.

use super::{
    job::Search,
    soups::Piece,
    tally::{KindTally, Tally},
};
use crate::{
    Result, Setting,
    life::{
        engine::tiles::{Point, SoupField},
        job::ash::AshCounter,
        model::rule::Rule,
    },
    runtime::{context::Context, message::message},
};

/// Under B3/S23, a soup is counted itself if it settles so late, dies out so late, or ends with so many cells.
const METHUSELAH_GENERATIONS: u64 = 25_000;
const MESSLESS_GENERATIONS: u64 = 500;
const MEGASIZED_POPULATION: u64 = 3000;

/// What all workers of a search know.
#[derive(Clone, Copy)]
pub(super) struct Orders<'a> {
    pub search: &'a Search,
    pub rule: Rule,
    /// What messages call the file of patterns.
    pub file_name: &'a str,
}

pub(super) struct SearchWorker<'a> {
    orders: Orders<'a>,
    field: SoupField,
    ash: AshCounter,
    cx: Context,
}

impl<'a> SearchWorker<'a> {
    pub fn new(orders: Orders<'a>, cx: Context) -> Self {
        let rule = orders.rule;
        Self { orders, field: SoupField::new(rule, false, &cx), ash: AshCounter::new(rule, &cx), cx }
    }

    /// After an error the worker must not be used again.
    pub fn run(&mut self, piece: &Piece) -> Result<Tally> {
        let Self { orders, field, ash, cx } = self;
        ash.limit_kinds();
        let (mut numbers, mut cells) = (piece.numbers.clone(), vec![]);
        let mut by_kind: Vec<KindTally> = vec![];
        loop {
            while field.has_room()
                && let Some(number) = numbers.next()
            {
                orders.make_soup(piece, number, &mut cells, cx)?;
                field.add(number, &cells, METHUSELAH_GENERATIONS - 1);
            }
            let Some(mut soup) = field.next_ended(cx)? else { break };
            let (number, generation) = (soup.label, soup.generation);
            let most_population = ash.count_ended(&mut soup, cx)?;
            drop(soup);
            let may_count_itself = |most_population| {
                most_population >= MEGASIZED_POPULATION
                    || most_population == 0 && generation >= MESSLESS_GENERATIONS
            };
            if most_population.is_none_or(|most| orders.rule == Rule::LIFE && may_count_itself(most)) {
                orders.make_soup(piece, number, &mut cells, cx)?;
                run_plainly(&cells, orders.rule, ash, cx)?;
            }
            by_kind.resize_with(ash.kinds.len(), KindTally::default);
            for &(kind, count) in &ash.objects {
                by_kind[kind].count += count;
                by_kind[kind].add_sample(number);
            }
        }
        let found = ash.kinds.iter().zip(by_kind).filter(|(_, tally)| tally.count > 0);
        Ok(Tally(
            found
                .map(|(kind, tally)| (kind.apgcode.clone(), KindTally { period: kind.period, ..tally }))
                .collect(),
        ))
    }
}

impl Orders<'_> {
    /// Replaces `cells` with those of a soup of the `piece`.
    fn make_soup(&self, piece: &Piece, number: u64, cells: &mut Vec<Point>, cx: &Context) -> Result<()> {
        let Some(pattern) = piece.patterns.get((number - piece.numbers.start) as usize) else {
            self.search.symmetry.soup(&self.search.root, number, cells);
            return Ok(());
        };
        let own_rule;
        (*cells, own_rule) = pattern.cells(self.file_name, self.search.rule, cx)?;
        if own_rule != self.rule {
            let problem = format!("this pattern has the rule {own_rule}, and the first has {}", self.rule);
            return Err(pattern
                .error(self.file_name, problem)
                .and(message!("choose one with ", Setting::Rule)));
        }
        Ok(())
    }
}

/// Counts a soup as a run of its own would, and the soup itself if it is remarkable.
pub(super) fn run_plainly(cells: &[Point], rule: Rule, ash: &mut AshCounter, cx: &Context) -> Result<()> {
    let (repeat, population) = ash.settle_and_count(cells, cx)?;
    let has_only_objects = ash.objects.iter().all(|&(kind, _)| ash.kinds[kind].apgcode.starts_with('x'));
    let Some(repeat) = repeat.filter(|_| rule == Rule::LIFE && has_only_objects) else { return Ok(()) };
    let lifespan = repeat.stable_from;
    let remarks = [
        (lifespan >= METHUSELAH_GENERATIONS, format!("methuselah_{}k", lifespan / 1000)),
        (population == 0 && lifespan >= MESSLESS_GENERATIONS, format!("messless_{}h", lifespan / 100)),
        (population >= MEGASIZED_POPULATION, format!("megasized_{}h", population / 100)),
    ];
    for (_, code) in remarks.into_iter().filter(|&(applies, _)| applies) {
        let kind = ash.kind_id(&code, None);
        ash.objects.push((kind, 1));
    }
    Ok(())
}
