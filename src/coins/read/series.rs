//! Whether the names of columns form one series, such as `c0,c1,c2` or `a,b,c`, and in which order.

use std::collections::{HashMap, HashSet};

use crate::runtime::series::SeriesMember;

/// Whether `name` could belong to a series of numbered columns.
pub(super) fn is_numbered(name: &str) -> bool {
    SeriesMember::by_number(name).is_some()
}

/// Whether all the `names` form one series.
pub(super) fn is_one<'a>(names: impl Iterator<Item = &'a String>) -> bool {
    let names: Vec<_> = names.cloned().collect();
    longest(&names, &Vec::from_iter(0..names.len())).len() == names.len()
}

/// The longest series among the `candidates`, which are indexes of `names`, in its order. One name alone is a series.
pub(super) fn longest(names: &[String], candidates: &[usize]) -> Vec<usize> {
    if candidates.len() == 1 {
        return candidates.to_vec();
    }
    let numbered = commonest(names, candidates, SeriesMember::by_number);
    let mut lettered = commonest(names, candidates, SeriesMember::by_letters);
    // Letters may skip none, or the target `y` would join `a,b,c`. Columns that hold no coins do fill a gap.
    if let Some(&(first, _)) = lettered.first() {
        let all = names.iter().filter_map(|name| SeriesMember::by_letters(name));
        let places: HashSet<_> =
            all.filter(|member| member.pattern() == first.pattern()).map(|member| member.place).collect();
        let end = (first.place..).find(|place| !places.contains(place));
        lettered.retain(|(member, _)| Some(member.place) < end);
    }
    let longer = if lettered.len() > numbered.len().max(1) { lettered } else { numbered };
    longer.into_iter().map(|(_, column)| column).collect()
}

/// The `candidates` that have the commonest pattern, by their places. Each place is taken once.
fn commonest<'a>(
    names: &'a [String],
    candidates: &[usize],
    member_of: fn(&'a str) -> Option<SeriesMember<'a>>,
) -> Vec<(SeriesMember<'a>, usize)> {
    let mut members: Vec<_> =
        candidates.iter().filter_map(|&column| Some((member_of(&names[column])?, column))).collect();
    let mut counts = HashMap::<_, usize>::new();
    for (member, _) in &members {
        *counts.entry(member.pattern()).or_default() += 1;
    }
    let patterns = members.iter().rev().map(|(member, _)| member.pattern());
    let commonest = patterns.max_by_key(|pattern| counts[pattern]);
    members.retain(|(member, _)| Some(member.pattern()) == commonest);
    members.sort_by_key(|(member, _)| member.place);
    members.dedup_by_key(|(member, _)| member.place);
    members
}

#[test]
fn a_series_is_found_in_its_order() {
    let alphabet = ('A'..='Z').map(|letter| format!("{letter},")).collect::<String>() + "AA,AB";
    for (header, series) in [
        ("c1,c0,c2", "c0,c1,c2"),
        ("c1,c10,c2", "c1,c2,c10"),
        ("2,0,1", "0,1,2"),
        ("coin[1],coin[0]", "coin[0],coin[1]"),
        ("Coin 2 (€),Coin 1 (€)", "Coin 1 (€),Coin 2 (€)"),
        ("b,c,a", "a,b,c"),
        ("coin_b,coin_a", "coin_a,coin_b"),
        ("coinB,coinA", "coinA,coinB"),
        (&alphabet, &alphabet),
        ("value", "value"),
        ("label,c0,c1", "c0,c1"),
        ("y0,x0,x1", "x0,x1"),
        ("c0,c1,c01", "c0,c1"),
        ("c0,c1,c1.1", "c0,c1"),
        ("a,b,c,y", "a,b,c"),
        ("a,b,sum", "a,b"),
        ("left,middle,right", ""),
        ("coin,coin", ""),
    ] {
        let names: Vec<_> = header.split(',').map(String::from).collect();
        let all: Vec<_> = (0..names.len()).collect();
        let found: Vec<_> = longest(&names, &all).into_iter().map(|column| &*names[column]).collect();
        assert_eq!(found.join(","), series, "{header}");
    }
    assert_eq!(longest(&["c", "b", "a"].map(String::from), &[0, 2]), [2, 0]);
}
