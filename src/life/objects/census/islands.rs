//! Follows which cells belong together, from generation to generation.
//!
//! Cells that touch, in one generation or the next, form an *island*. So only a cell that stays dead can have several
//! islands beside it. That is a *contact*, and the only way in which islands affect each other: one of them alone might
//! have given birth there.

use rustc_hash::FxHashSet;

use super::world::World;
use crate::life::model::{
    orientation::Cell,
    rule::{CENTRE, Rule},
};

/// An island goes by the index of one of its cells at the start.
pub(super) type Island = u32;
type IslandCell = (Cell, Island);
const NO_ISLAND: Island = Island::MAX;
/// What following a live cell takes, with the lists that are made from it.
pub(super) const CELL_BYTES: u64 = 80;

/// The island of each cell of a block of 3x3, in reading order.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Contact([Island; 9]);

impl Contact {
    /// Each of its islands once.
    pub fn islands(&self) -> impl Iterator<Item = Island> {
        let is_new =
            |&(index, island): &(usize, &Island)| *island != NO_ISLAND && !self.0[..index].contains(island);
        self.0.iter().enumerate().filter(is_new).map(|(_, &island)| island)
    }

    /// Whether the islands that are `present` would give birth here without the others.
    pub fn gives_birth(&self, rule: Rule, present: impl Fn(Island) -> bool) -> bool {
        let bit = |island| u16::from(island != NO_ISLAND && present(island));
        rule.next_of_block(self.0.iter().fold(0, |block, &island| block << 1 | bit(island)))
    }

    pub fn renamed(&self, mut name: impl FnMut(Island) -> Island) -> Self {
        Self(self.0.map(|island| if island == NO_ISLAND { island } else { name(island) }))
    }
}

/// Sets of numbers that can be joined. A set goes by its least number.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Sets(Vec<u32>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    #[inline]
    pub fn set_of(&mut self, mut number: u32) -> u32 {
        let parents = &mut self.0;
        while parents[number as usize] != number {
            parents[number as usize] = parents[parents[number as usize] as usize];
            number = parents[number as usize];
        }
        number
    }

    /// Returns the set that both are in now.
    #[inline]
    pub fn join(&mut self, one: u32, other: u32) -> u32 {
        let (one, other) = (self.set_of(one), self.set_of(other));
        self.0[one.max(other) as usize] = one.min(other);
        one.min(other)
    }

    /// The set of each number.
    pub fn all(&mut self) -> Vec<u32> {
        (0..self.0.len() as u32).map(|number| self.set_of(number)).collect()
    }
}

pub(super) struct Islands<'a> {
    world: &'a World,
    /// The cells at the start, and those of this generation with their islands. Both are in reading order.
    pub start: &'a [Cell],
    pub now: Vec<IslandCell>,
    pub generation: u64,
    /// Islands that have turned out to be one.
    pub joined: Sets,
    contacts: FxHashSet<Contact>,
}

impl<'a> Islands<'a> {
    pub fn new(start: &'a [Cell], world: &'a World) -> Self {
        let now = start.iter().copied().zip(0..).collect();
        Self {
            world,
            start,
            now,
            generation: 0,
            joined: Sets::new(start.len()),
            contacts: FxHashSet::default(),
        }
    }

    pub fn advance_to(&mut self, generation: u64) {
        while self.generation < generation {
            self.step();
        }
    }

    fn step(&mut self) {
        let Self { world, joined, contacts, .. } = self;
        let mut next = Vec::with_capacity(self.now.len() + self.now.len() / 4);
        for_each_block(&self.now, |middle, block, columns| {
            let block = block & world.neighbourhood;
            let lives = world.rule.next_of_block(block);
            let joins = lives || block & CENTRE != 0;
            let matters = joins || world.partial_births.next_of_block(block);
            if !matters || world.walls.is_some_and(|walls| !walls.contains(middle)) {
                return;
            }
            let island_at = |index: usize| columns[index % 3][index / 3];
            let mut islands = live_places(block).map(island_at);
            let first = islands.next().expect("the rule has no B0");
            if joins {
                let join = |all, island| if island == all { all } else { joined.join(all, island) };
                let island = islands.fold(first, join);
                if lives {
                    next.push((middle, island));
                }
            } else if islands.any(|island| island != first) {
                let mut contact = [NO_ISLAND; 9];
                for index in live_places(block) {
                    contact[index] = joined.set_of(island_at(index));
                }
                contacts.insert(Contact(contact));
            }
        });
        for (_, island) in &mut next {
            *island = joined.set_of(*island);
        }
        self.now = next;
        self.generation += 1;
        if self.contacts.len() > 2 * self.start.len() && self.generation.is_multiple_of(16) {
            self.contacts = self.contacts().into_iter().collect();
        }
    }

    /// The contacts so far between islands that are still apart.
    pub fn contacts(&mut self) -> Vec<Contact> {
        let renamed =
            self.contacts.iter().map(|contact| contact.renamed(|island| self.joined.set_of(island)));
        let mut contacts: Vec<_> = renamed.filter(|contact| contact.islands().nth(1).is_some()).collect();
        contacts.sort_unstable();
        contacts.dedup();
        contacts
    }

    /// The cells that each island had at the start.
    pub fn each(&mut self) -> Vec<Vec<Cell>> {
        grouped(self.joined.all().into_iter().zip(self.start.iter().copied()))
    }
}

/// The sets of `cells` that touch each other now, or through a cell that they give birth to.
pub(super) fn touching(cells: &[Cell], world: &World) -> Vec<Vec<Cell>> {
    let mut islands = Islands::new(cells, world);
    islands.advance_to(1);
    islands.each()
}

/// A list for each key, with its items in their order.
pub(super) fn grouped<T: Clone>(items: impl IntoIterator<Item = (u32, T)>) -> Vec<Vec<T>> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort_by_key(|&(key, _)| key);
    let groups = items.chunk_by(|one, other| one.0 == other.0);
    groups.map(|group| group.iter().map(|(_, item)| item.clone()).collect()).collect()
}

/// The indices of a block's live cells, in reading order from 0 to 8.
#[inline]
fn live_places(mut block: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = block.checked_ilog2()?;
        block ^= 1 << bit;
        Some(8 - bit as usize)
    })
}

/// The first of `cells` that lie in row `y`, and the others.
#[inline]
fn split_off_row(cells: &[IslandCell], y: i32) -> (&[IslandCell], &[IslandCell]) {
    cells.split_at(cells.iter().take_while(|((own_y, _), _)| *own_y == y).count())
}

/// Calls `visit`, in reading order, with each cell that has one of `cells` in its block. It also gets that block, and the
/// islands of the block's three columns.
#[inline]
fn for_each_block(mut cells: &[IslandCell], mut visit: impl FnMut(Cell, u16, &[[Island; 3]; 3])) {
    const TWO_LEFT_COLUMNS: u16 = 0o666;
    const TOP_RIGHT: u16 = 0o100;
    let mut y = i32::MIN;
    while let Some(&((first_y, _), _)) = cells.first() {
        y = y.max(first_y - 1);
        let (above, rest) = split_off_row(cells, y - 1);
        let (own, rest) = split_off_row(rest, y);
        let mut rows = [above, own, split_off_row(rest, y + 1).0];
        cells = &cells[rows[0].len()..];
        // The block slides to the right, and `x` is the column that enters it. It jumps over empty space.
        let (mut x, mut block, mut columns) = (0, 0, [[NO_ISLAND; 3]; 3]);
        loop {
            block = block << 1 & TWO_LEFT_COLUMNS;
            x += 1;
            if block == 0 {
                let Some(next_x) = rows.iter().filter_map(|row| Some(row.first()?.0.1)).min() else { break };
                x = next_x;
            }
            columns = [columns[1], columns[2], [NO_ISLAND; 3]];
            for (index, row) in rows.iter_mut().enumerate() {
                if let [((_, cell_x), island), later @ ..] = *row
                    && *cell_x == x
                {
                    block |= TOP_RIGHT >> (3 * index);
                    columns[2][index] = *island;
                    *row = later;
                }
            }
            visit((y, x - 1), block, &columns);
        }
        y += 1;
    }
}
