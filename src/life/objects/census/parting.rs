//! Parts cells that come back into the most groups that each evolve alone just as they do together.
//!
//! At first each island is a group. A group that would give birth at a contact, were it alone, needs another group of that
//! contact. If there is only one other, the two are joined. Otherwise each is tried, but choices matter to each other only
//! within a *tangle* of groups that are linked by such contacts.

use rustc_hash::FxHashSet;

use super::{
    evolution::Cycle,
    islands::{Contact, Islands, Sets, grouped},
    world::World,
};
use crate::life::model::{orientation::Cell, rule::Rule};

/// The search of a tangle is given up once it has looked at so many contacts.
const MOST_CHECKS: usize = 1 << 18;

/// The cells of each group, in reading order.
pub(super) type Parting = Vec<Vec<Cell>>;

/// For each tangle, all its partings that have the most groups; unless there are too many to try.
pub(super) fn best_partings(cells: &[Cell], cycle: Cycle, world: &World) -> Option<Vec<Vec<Parting>>> {
    let mut islands = Islands::new(cells, world);
    islands.advance_to(cycle.period);
    // The last generation is the first again, cell for cell.
    for (&(_, island), first) in islands.now.iter().zip(0..) {
        islands.joined.join(island, first);
    }
    let mut contacts = islands.contacts();
    join_where_forced(&mut islands.joined, &mut contacts, world.rule);

    let group_of_cell = islands.joined.all();
    let mut tangles = islands.joined;
    for contact in &contacts {
        contact.islands().reduce(|one, other| tangles.join(one, other));
    }
    let mut contacts: Vec<_> =
        contacts.into_iter().map(|contact| (tangle_of(&contact, &mut tangles), contact)).collect();
    contacts.sort_unstable();
    let mut later_contacts = &contacts[..];
    let members = tangles.all().into_iter().zip(group_of_cell.into_iter().zip(cells.iter().copied()));
    let partings_of = |members: Vec<(u32, Cell)>| {
        let tangle = members[0].0;
        let own =
            later_contacts.split_off(..later_contacts.partition_point(|&(other, _)| other == tangle))?;
        partings_of_tangle(&members, own.iter().map(|(_, contact)| contact), world.rule)
    };
    grouped(members).into_iter().map(partings_of).collect()
}

fn tangle_of(contact: &Contact, tangles: &mut Sets) -> u32 {
    tangles.set_of(contact.islands().next().expect("a contact has several islands"))
}

/// A group of the contact that would give birth there alone.
fn group_in_need(contact: &Contact, rule: Rule) -> Option<u32> {
    contact.islands().find(|&group| contact.gives_birth(rule, |other| other == group))
}

/// Joins the `groups` that have no choice. Leaves the `contacts` of three groups or more, by their new names. One of two
/// groups that is in order stays so, whatever else is joined.
fn join_where_forced(groups: &mut Sets, contacts: &mut Vec<Contact>, rule: Rule) {
    let mut has_joined = true;
    while std::mem::take(&mut has_joined) {
        contacts.retain_mut(|contact| {
            *contact = contact.renamed(|group| groups.set_of(group));
            let count = contact.islands().count();
            if count == 2 && group_in_need(contact, rule).is_some() {
                contact.islands().reduce(|one, other| groups.join(one, other));
                has_joined = true;
            }
            count > 2
        });
    }
}

/// `members` has each cell of the tangle with its group.
fn partings_of_tangle<'a>(
    members: &[(u32, Cell)],
    contacts: impl Iterator<Item = &'a Contact>,
    rule: Rule,
) -> Option<Vec<Parting>> {
    let mut names: Vec<_> = members.iter().map(|&(group, _)| group).collect();
    names.sort_unstable();
    names.dedup();
    let number_of = |group: u32| names.partition_point(|&other| other < group) as u32;
    let contacts = contacts.map(|contact| contact.renamed(number_of)).collect();
    let parting_of = |groups: Vec<u32>| {
        grouped(members.iter().map(|&(group, cell)| (groups[number_of(group) as usize], cell)))
    };
    Some(search(names.len(), contacts, rule)?.into_iter().map(parting_of).collect())
}

/// All ways to join the fewest of so many groups so that every contact is in order. Each has the new group of each old one.
fn search(count: usize, contacts: Vec<Contact>, rule: Rule) -> Option<Vec<Vec<u32>>> {
    let (mut best, mut best_count) = (vec![], 1);
    let mut seen = FxHashSet::default();
    let mut open = vec![(Sets::new(count), contacts)];
    let mut checks_left = MOST_CHECKS;
    while let Some((mut groups, mut contacts)) = open.pop() {
        checks_left = checks_left.checked_sub(count + contacts.len())?;
        join_where_forced(&mut groups, &mut contacts, rule);
        let joined = groups.all();
        let groups_left = joined.iter().zip(0..).filter(|&(&group, old)| group == old).count();
        if groups_left < best_count || !seen.insert(joined.clone()) {
            continue;
        }
        match contacts.iter().find_map(|contact| Some((contact, group_in_need(contact, rule)?))) {
            Some((contact, group)) => {
                for partner in contact.islands().filter(|&other| other != group) {
                    let mut with_partner = groups.clone();
                    with_partner.join(group, partner);
                    checks_left = checks_left.checked_sub(count + contacts.len())?;
                    open.push((with_partner, contacts.clone()));
                }
            }
            None if groups_left > best_count => (best, best_count) = (vec![joined], groups_left),
            None => best.push(joined),
        }
    }
    Some(best)
}
