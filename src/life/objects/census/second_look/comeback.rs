//! Tells which islands of a scene come back together after a cycle.
//!
//! Each cell that an island had at the start must be alive again, and the island that has it now is its *source*. In a loop
//! of gliders, the source of each is the one behind it. Islands that have all their sources among them either are back, or are
//! back and have made something more, as a gun has.

use crate::life::{
    model::{orientation::Cell, rule::Rule},
    objects::census::islands::{Contact, Island, Islands},
};

/// Islands that have all their sources among them, with all that they are the sources of.
pub(super) struct Group {
    /// The indices of its cells at the start, in order.
    pub cells: Vec<u32>,
    /// If it has made more than itself, the part of it that is needed to go on doing so.
    pub engine: Option<Vec<u32>>,
}

/// Items by their island.
struct ByIsland(Vec<(Island, u32)>);

impl ByIsland {
    fn new(items: impl Iterator<Item = (Island, u32)>) -> Self {
        let mut items: Vec<_> = items.collect();
        items.sort_unstable();
        Self(items)
    }

    fn of(&self, island: Island) -> impl Iterator<Item = usize> {
        let first = self.0.partition_point(|&(other, _)| other < island);
        self.0[first..].iter().take_while(move |&&(other, _)| other == island).map(|&(_, item)| item as usize)
    }
}

/// The islands of a scene at one generation.
pub(super) struct Snapshot<'a> {
    rule: Rule,
    start: &'a [Cell],
    island_at_start: Vec<Island>,
    now: &'a [(Cell, Island)],
    contacts: Vec<Contact>,
    /// These have indices into the lists above.
    cells_at_start: ByIsland,
    cells_now: ByIsland,
    contacts_of: ByIsland,
}

impl<'a> Snapshot<'a> {
    pub fn of(islands: &'a mut Islands, rule: Rule) -> Self {
        let (island_at_start, contacts) = (islands.joined.all(), islands.contacts());
        let each_contact = contacts
            .iter()
            .zip(0..)
            .flat_map(|(contact, index)| contact.islands().map(move |island| (island, index)));
        Self {
            rule,
            start: islands.start,
            now: &islands.now,
            cells_at_start: ByIsland::new(island_at_start.iter().copied().zip(0..)),
            cells_now: ByIsland::new(islands.now.iter().map(|&(_, island)| island).zip(0..)),
            contacts_of: ByIsland::new(each_contact),
            island_at_start,
            contacts,
        }
    }

    /// The groups that have moved by `shift`, and have one of the `doubted` cells of the start. `on_miss` hears of cells
    /// that would have to be alive again for there to be more.
    pub fn groups(&self, doubted: &[u32], shift: Cell, on_miss: &mut dyn FnMut(Cell)) -> Vec<Group> {
        let marks = vec![Mark::None; self.start.len()];
        let mut search = GroupSearch { snapshot: self, shift, marks, number: 0, members: vec![], on_miss };
        let mut groups = vec![];
        for &cell in doubted {
            let island = self.island_at_start[cell as usize];
            if search.marks[island as usize] == Mark::None {
                groups.extend(search.group_of(island, doubted));
            }
        }
        groups
    }

    fn cells_of(&self, islands: &[Island]) -> Vec<u32> {
        let cells = islands.iter().flat_map(|&island| self.cells_at_start.of(island));
        let mut cells: Vec<_> = cells.map(|index| index as u32).collect();
        cells.sort_unstable();
        cells
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    None,
    /// It has no source, or needs an island that has none.
    Lost,
    InGroup(u32),
}

struct GroupSearch<'a> {
    snapshot: &'a Snapshot<'a>,
    shift: Cell,
    /// By island.
    marks: Vec<Mark>,
    /// The group that is being gathered.
    number: u32,
    members: Vec<Island>,
    on_miss: &'a mut dyn FnMut(Cell),
}

impl GroupSearch<'_> {
    fn group_of(&mut self, first: Island, doubted: &[u32]) -> Option<Group> {
        let snapshot = self.snapshot;
        self.begin_group();
        self.try_to_add(first);
        let (mut next, mut cells_now) = (0, 0);
        while let Some(&member) = self.members.get(next) {
            next += 1;
            for ((y, x), _) in snapshot.cells_now.of(member).map(|index| snapshot.now[index]) {
                cells_now += 1;
                if let Ok(index) = snapshot.start.binary_search(&(y - self.shift.0, x - self.shift.1)) {
                    self.try_to_add(snapshot.island_at_start[index]);
                }
            }
        }
        let cells = snapshot.cells_of(&self.members);
        let engine = (cells_now > cells.len()).then(|| {
            self.begin_group();
            for &cell in cells.iter().filter(|cell| doubted.binary_search(cell).is_ok()) {
                self.try_to_add(snapshot.island_at_start[cell as usize]);
            }
            snapshot.cells_of(&self.members)
        });
        (!cells.is_empty()).then_some(Group { cells, engine })
    }

    fn begin_group(&mut self) {
        self.number += 1;
        self.members.clear();
    }

    /// Adds an island with all that it needs, or nothing.
    fn try_to_add(&mut self, island: Island) {
        let before = self.members.len();
        if self.add_with_needs(island).is_none() {
            for member in self.members.drain(before..) {
                self.marks[member as usize] = Mark::None;
            }
            self.marks[island as usize] = Mark::Lost;
        }
    }

    fn add_with_needs(&mut self, first: Island) -> Option<()> {
        let snapshot = self.snapshot;
        let mut next = self.members.len();
        self.add(first)?;
        while let Some(&member) = self.members.get(next) {
            next += 1;
            for (y, x) in snapshot.cells_at_start.of(member).map(|index| snapshot.start[index]) {
                let again = (y + self.shift.0, x + self.shift.1);
                let Ok(index) = snapshot.now.binary_search_by_key(&again, |&(cell, _)| cell) else {
                    (self.on_miss)(again);
                    return None;
                };
                self.add(snapshot.now[index].1)?;
            }
            for contact in snapshot.contacts_of.of(member).map(|index| &snapshot.contacts[index]) {
                if self.needs_all_of(contact) {
                    contact.islands().try_for_each(|island| self.add(island))?;
                }
            }
        }
        Some(())
    }

    /// Whether the members, the others, or any one island would give birth at a `contact` if they were alone.
    fn needs_all_of(&self, contact: &Contact) -> bool {
        let rule = self.snapshot.rule;
        let is_member = |island: Island| self.marks[island as usize] == Mark::InGroup(self.number);
        contact.gives_birth(rule, is_member)
            || contact.gives_birth(rule, |island| !is_member(island))
            || contact.islands().any(|island| contact.gives_birth(rule, |other| other == island))
    }

    fn add(&mut self, island: Island) -> Option<()> {
        match self.marks[island as usize] {
            Mark::Lost => return None,
            Mark::InGroup(number) if number == self.number => {}
            Mark::InGroup(_) | Mark::None => {
                self.marks[island as usize] = Mark::InGroup(self.number);
                self.members.push(island);
            }
        }
        Some(())
    }
}
