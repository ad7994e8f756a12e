//! Hensel's letters, which tell apart the ways in which so many neighbours can lie, up to turns and reflections.

use super::{MOORE, turned_block};

/// For 0 to 4 neighbours, each letter with one of its blocks. With 5 to 8, a block has the letter of its dead neighbours.
const EXAMPLES: [&[(char, u16)]; 5] = [
    &[],
    &[('c', 0o400), ('e', 0o200)],
    &[('a', 0o600), ('c', 0o500), ('e', 0o240), ('i', 0o202), ('k', 0o410), ('n', 0o401)],
    &[
        ('a', 0o640),
        ('c', 0o504),
        ('e', 0o250),
        ('i', 0o700),
        ('j', 0o610),
        ('k', 0o412),
        ('n', 0o604),
        ('q', 0o601),
        ('r', 0o602),
        ('y', 0o502),
    ],
    &[
        ('a', 0o740),
        ('c', 0o505),
        ('e', 0o252),
        ('i', 0o606),
        ('j', 0o612),
        ('k', 0o614),
        ('n', 0o704),
        ('q', 0o641),
        ('r', 0o650),
        ('t', 0o702),
        ('w', 0o611),
        ('y', 0o605),
        ('z', 0o603),
    ],
];

/// The letters of a `count` from 0 to 8 in alphabetical order, each with all its arrangements of neighbours.
pub(super) fn letters_of(count: u32) -> impl Iterator<Item = (char, [u16; 8])> + Clone {
    let inverted = if count > 4 { MOORE } else { 0 };
    EXAMPLES[count.min(8 - count) as usize].iter().map(move |&(letter, example)| {
        (letter, std::array::from_fn(|orientation| turned_block(example ^ inverted, orientation as u8)))
    })
}

#[test]
fn every_arrangement_has_one_letter() {
    for block in (0..512u16).filter(|&block| block & !MOORE == 0 && (1..8).contains(&block.count_ones())) {
        assert_eq!(
            letters_of(block.count_ones()).filter(|(_, blocks)| blocks.contains(&block)).count(),
            1,
            "{block:o}"
        );
    }
}
