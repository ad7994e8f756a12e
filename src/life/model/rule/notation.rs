//! The ways in which people write a rule.
//!
//! A rule is written in the simplest notation that holds it. The hexagonal `MAP` of 22 characters is refused, since
//! Golly's own algorithms disagree on its order.

use std::fmt::Write;

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};

use super::{
    BLOCKS, CENTRE, HEXAGONAL, MOORE, Rule, VON_NEUMANN, hensel,
    suffix::{has_parted_digits, split_suffix},
};
use crate::{Error, Result, runtime::display};

/// As Golly has it in a MAP rule: written without padding, and read with or without.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// The rule of nearly every file. To go through its table would take longer than to read or write a small board.
const CONWAYS: &str = "B3/S23";

/// The neighbours that counts may be of, the simplest first, each with the letter that ends its rules.
const GRIDS: [(u16, &str); 3] = [(MOORE, ""), (VON_NEUMANN, "V"), (HEXAGONAL, "H")];

/// In lower case, and with only their letters and digits.
const NAMES: [(&[&str], &str); 16] = [
    (&["life", "conway", "conwaylife", "conwayslife"], "b3/s23"),
    (&["highlife"], "b36/s23"),
    (&["seeds"], "b2/s"),
    (&["dayandnight", "daynight"], "b3678/s34678"),
    (&["lifewithoutdeath"], "b3/s012345678"),
    (&["replicator"], "b1357/s1357"),
    (&["2x2"], "b36/s125"),
    (&["34life"], "b34/s34"),
    (&["maze"], "b3/s12345"),
    (&["mazectric"], "b3/s1234"),
    (&["mazewithmice"], "b37/s12345"),
    (&["mazectricwithmice"], "b37/s1234"),
    (&["morley", "move"], "b368/s245"),
    (&["diamoeba"], "b35678/s5678"),
    (&["anneal"], "b4678/s35678"),
    (&["tlife"], "b3/s2-i34q"),
];

/// Whether the rule is one like `LifeHistory`, whose further states only mark cells.
pub(crate) fn is_history(text: &str) -> bool {
    compact(split_suffix(text).0).ends_with("history")
}

/// A file's rule without the remark that may follow it, in brackets or after a `#`. Other words may be part of it.
pub(crate) fn without_remark(text: &str) -> &str {
    let text = text.split_once('#').map_or(text, |(rule, _)| rule).trim_end();
    match text.split_once('(') {
        Some((rule, remark))
            if !rule.is_empty() && remark.find(')').is_some_and(|end| end + 1 == remark.len()) =>
        {
            rule.trim_end()
        }
        _ => text,
    }
}

fn compact(text: &str) -> String {
    text.split_whitespace().collect::<String>().to_ascii_lowercase()
}

pub(super) fn parse(text: &str) -> Result<Rule> {
    if text == CONWAYS {
        return Ok(Rule::LIFE);
    }
    let compact = compact(text);
    let plain = compact.strip_suffix("history").unwrap_or(&compact);
    let name: String = plain.chars().filter(|letter| !"'’&-_".contains(*letter)).collect();
    if let Some((_, rule)) = NAMES.iter().find(|(names, _)| names.contains(&&*name)) {
        return parse(rule);
    }
    let parsed = match unsupported_kind(plain) {
        Some(cause) => Err(cause.to_owned()),
        None if plain.starts_with("map") => {
            from_map(&text.split_whitespace().collect::<String>()[3..][..plain.len() - 3])
        }
        None if has_parted_digits(text) => Err("has a space between two digits".into()),
        None if has_loose_word(text) => Err("has a word after a space, which may be no part of it".into()),
        None => from_counts(plain),
    };
    parsed.map_err(|cause| {
        let text = display::quoted(text.trim().as_bytes());
        Error::options(format!("the rule {text} {cause}"))
            .and("expected a rule of two states, such as B3/S23, B3/S2-i34q, B2/S34H, B13/S012V or MAP with its table")
    })
}

/// Whether a word stands where it would be read as Hensel's letters, as in `B3/S23 nice`.
fn has_loose_word(text: &str) -> bool {
    let is_hensel = |letter: char| "aceijknqrtwyz".contains(letter.to_ascii_lowercase());
    text.split('/').any(|half| half.split_whitespace().skip(1).any(|word| word.starts_with(is_hensel)))
}

/// Why `text`, which is in lower case, is no rule that can be run, if that shows at a glance.
fn unsupported_kind(text: &str) -> Option<&'static str> {
    let numbered =
        |letter| text.strip_prefix(letter).is_some_and(|rest: &str| rest.starts_with(char::is_numeric));
    let made_of = |letters: &str| text.chars().all(|one| one.is_ascii_digit() || letters.contains(one));
    let counts = in_two_states(text);
    Some(if text.contains(':') {
        "has a suffix, and here the size and the edges are given apart from the rule"
    } else if text.is_empty() {
        "is missing"
    } else if text.starts_with("map") {
        return None;
    } else if numbered('r') && text.contains(',') {
        "is a Larger than Life rule, which is not supported"
    } else if numbered('w') && made_of("w") {
        "is a one-dimensional rule, which is not supported"
    } else if counts.matches('/').count() == 2 || numbered('g') && made_of("gbs/") {
        "is a Generations rule, which is not supported"
    } else if numbered('b') || numbered('s') || text.contains('/') || made_of("bs_hv") {
        return None;
    } else {
        "is an unknown name or a rule table, which is not supported"
    })
}

/// A Generations rule of two states is a plain one.
fn in_two_states(text: &str) -> &str {
    let without_states = ["/2", "/c2", "/g2"].iter().find_map(|states| text.strip_suffix(states));
    without_states.filter(|rule| rule.contains('/')).unwrap_or(text)
}

/// Reads what follows `MAP`.
fn from_map(table: &str) -> Result<Rule, String> {
    let digits = table.trim_end_matches('=');
    let cells = match digits.chars().count() {
        86 => MOORE | CENTRE,
        6 => VON_NEUMANN | CENTRE,
        22 => {
            return Err(
                "is a hexagonal MAP rule, which is not supported, as programs disagree on its order".into()
            );
        }
        count => {
            return Err(format!(
                "has {count} characters after MAP, and a table has 86, or 6 for von Neumann"
            ));
        }
    };
    let bytes = BASE64.decode(digits).map_err(|_| {
        let is_wrong = |&(_, digit): &(usize, char)| !digit.is_ascii_alphanumeric() && !"+/".contains(digit);
        let (index, digit) = digits.chars().enumerate().find(is_wrong).unwrap_or_default();
        format!("has {digit:?} as character {} after MAP, which is no digit of base64", index + 1)
    })?;
    Ok(Rule::from_fn(|block| {
        let index = index_among(block, cells);
        bytes[index / 8] << (index % 8) & 0x80 != 0
    }))
}

/// The number that these `cells` of a block spell.
fn index_among(block: u16, cells: u16) -> usize {
    let bits = (0..9).rev().filter(|bit| cells >> bit & 1 == 1);
    bits.fold(0, |index, bit| index << 1 | usize::from(block >> bit & 1))
}

fn from_counts(text: &str) -> Result<Rule, String> {
    let text = in_two_states(text);
    let with_grid =
        |&(neighbours, letter): &(u16, &str)| Some((text.strip_suffix(&letter.to_lowercase())?, neighbours));
    let (text, neighbours) = GRIDS.iter().rev().find_map(with_grid).unwrap_or((text, MOORE));
    let (first, second) = match text.split_once(['/', '_']) {
        Some(halves) => halves,
        None if text.starts_with(['b', 's']) => {
            text.split_at(text[1..].find(['b', 's']).map_or(text.len(), |at| at + 1))
        }
        None => return Err("is malformed: it has no / between its births and survivals".into()),
    };
    // A half without its `B` or `S` takes the letter that the other lacks. With neither, the survivals come first.
    let are_births_first = first.starts_with('b') || !first.starts_with('s') && second.starts_with('s');
    let (births, survivals) = if are_births_first { (first, second) } else { (second, first) };
    let read = |half: &str, letter: char, name: &str| {
        let counts = half.strip_prefix(letter).unwrap_or(half);
        arrangements_of(counts, neighbours).map_err(|cause| format!("is malformed: in its {name}, {cause}"))
    };
    let halves = [read(births, 'b', "births")?, read(survivals, 's', "survivals")?];
    Ok(Rule::from_fn(|block| halves[usize::from(block & CENTRE != 0)][usize::from(block & neighbours)]))
}

/// Whether each arrangement of these `neighbours` is among `counts` such as `2-i34q`.
fn arrangements_of(mut counts: &str, neighbours: u16) -> Result<[bool; BLOCKS as usize], String> {
    let mut are_listed = [false; _];
    let mut letters_before = [None::<&str>; 9];
    while let Some(digit) = counts.chars().next() {
        let count = digit.to_digit(10).ok_or_else(|| format!("{digit:?} stands where a count is due"))?;
        if count > neighbours.count_ones() {
            return Err(format!("it counts {count} neighbours, and a cell has {}", neighbours.count_ones()));
        }
        let rest = &counts[1..];
        let letters = &rest[..rest.find(|next: char| next.is_ascii_digit()).unwrap_or(rest.len())];
        counts = &rest[letters.len()..];
        if neighbours != MOORE && !letters.is_empty() {
            return Err(format!(
                "{count} has {letters:?} after it, and letters are not supported in a hexagonal or von Neumann rule"
            ));
        }
        let has_minus = letters.starts_with('-');
        let differs =
            |before: &str| has_minus || before.starts_with('-') || before.is_empty() != letters.is_empty();
        if letters_before[count as usize].replace(letters).is_some_and(differs) {
            return Err(format!("{count} stands twice, in ways that programs read differently"));
        } else if letters == "-" {
            return Err(format!("{count} has a - and no letter after it"));
        }
        let named = letters.strip_prefix('-').unwrap_or(letters);
        let mut are_named = [false; BLOCKS as usize];
        for letter in named.chars() {
            let unknown = || {
                let known: String = hensel::letters_of(count).map(|(letter, _)| letter).collect();
                format!(
                    "{count} has no letter {letter:?}, {}",
                    if known.is_empty() { "nor any other".into() } else { format!("only {known}") }
                )
            };
            let (_, blocks) =
                hensel::letters_of(count).find(|&(own, _)| own == letter).ok_or_else(unknown)?;
            if named.matches(letter).count() > 1 {
                return Err(format!("{count} has the letter {letter:?} twice"));
            }
            for block in blocks {
                are_named[usize::from(block)] = true;
            }
        }
        let lists_the_named = !letters.is_empty() && !has_minus;
        for block in (0..are_listed.len()).filter(|block| block.count_ones() == count) {
            are_listed[block] |= are_named[block] == lists_the_named;
        }
    }
    Ok(are_listed)
}

pub(super) fn print(rule: Rule) -> String {
    if rule == Rule::LIFE {
        return CONWAYS.into();
    }
    // If the rule only counts neighbours, the first n of them stand for any n.
    let by_counts = |&(neighbours, letter): &(u16, &str)| {
        let mut examples = vec![0];
        for bit in (0..9).map(|bit| 1 << bit).filter(|bit| neighbours & bit != 0) {
            examples.push(examples[examples.len() - 1] | bit);
        }
        let like_example = |block: u16| {
            rule.next_of_block(examples[(block & neighbours).count_ones() as usize] | block & CENTRE)
        };
        let [births, survivals] = [0, CENTRE].map(|centre| {
            let counts = ('0'..).zip(&examples).filter(|&(_, example)| rule.next_of_block(example | centre));
            counts.map(|(digit, _)| digit).collect::<String>()
        });
        (Rule::from_fn(like_example) == rule).then(|| format!("B{births}/S{survivals}{letter}"))
    };
    GRIDS.iter().find_map(by_counts).unwrap_or_else(|| match rule.symmetries() {
        u8::MAX => format!("B{}/S{}", with_letters(rule, 0), with_letters(rule, CENTRE)),
        _ => as_map(rule),
    })
}

/// The births of an isotropic rule, or with a live `centre` its survivals.
fn with_letters(rule: Rule, centre: u16) -> String {
    let mut text = String::new();
    for count in (0..=8).filter(|&count| rule.next(centre != 0, count) || (1..8).contains(&count)) {
        let (mut kept, mut left_out) = (String::new(), String::new());
        for (letter, [block, ..]) in hensel::letters_of(count) {
            if rule.next_of_block(block | centre) {
                kept.push(letter);
            } else {
                left_out.push(letter);
            }
        }
        let _ = match (kept.len(), left_out.len()) {
            (_, 0) => write!(text, "{count}"),
            (0, _) => Ok(()),
            (some, others) if some > others + 1 => write!(text, "{count}-{left_out}"),
            _ => write!(text, "{count}{kept}"),
        };
    }
    text
}

fn as_map(rule: Rule) -> String {
    let short = VON_NEUMANN | CENTRE;
    let is_short = Rule::from_fn(|block| rule.next_of_block(block & short)) == rule;
    let cells = if is_short { short } else { MOORE | CENTRE };
    let mut bytes = vec![0u8; 1 << (cells.count_ones() - 3)];
    for block in (0..BLOCKS).filter(|&block| rule.next_of_block(block)) {
        let index = index_among(block, cells);
        bytes[index / 8] |= 0x80 >> (index % 8);
    }
    format!("MAP{}", BASE64.encode(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::model::rule::turned_block;

    #[test]
    fn every_notation_gives_its_rule() {
        for (rule, texts) in [
            ("B3/S23", &["b3/s23", "B3S23", "23/3", "S23/B3", "s32b3", "B3_S23", " B3 / S23 "][..]),
            ("B3/S23", &["B3/23", "3/S23", "23/B3", "S23/3", "23/3/2", "B3/S23/C2"]),
            ("B3/S23", &["Life", "Conway's Life", "LifeHistory", "B3/S23History"]),
            ("B2/S", &["B2/S", "B2", "/2", "Seeds", "S/B2"]),
            ("B/S23", &["23/", "S23", "B/S23"]),
            ("B37/S12345", &["Maze with Mice"]),
            ("B2ac/S23", &["B2a2c/S233"]),
            ("B36/S23", &["HighLife", "23/36"]),
            ("B3678/S34678", &["DayAndNight", "Day & Night"]),
            ("B3/S2-i34q", &["tlife", "b3s2acekn34q", "B3_S4q32-i", "2-i34q/3", "B3/S2-i34qHistory"]),
            ("B2-a3-jqry4aceikny/S1c2cek5aceik", &["B2ceikn3cekain4cekainy/S2cek5cekai1c"]),
            ("B2/S34H", &["b2s34h", "34/2H", "B2/S34H/2"]),
            ("B13/S012V", &["B13/S012v"]),
            ("B/S", &["B/SV", "MAPAAAAAA"]),
            ("MAPAAD//w", &["MAPAAD//w==", "mapAAD//w", "MAPAAD//wHistory"]),
            (
                "B3/S23",
                &[
                    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA==",
                ],
            ),
        ] {
            texts.iter().for_each(|text| assert_eq!(parse(text).unwrap().to_string(), rule, "{text}"));
        }
    }

    #[test]
    fn every_rule_reads_as_it_prints() {
        for masks in (0..1u32 << 18).step_by(67) {
            let rule = Rule::from_masks(masks as u16, (masks >> 9) as u16);
            assert_eq!(parse(&rule.to_string()).unwrap(), rule);
        }
        for tangled in (0..200).map(Rule::tangled) {
            let alike =
                |example: fn(u16) -> u16| Rule::from_fn(|block| tangled.next_of_block(example(block)));
            for (rule, start) in [
                (tangled, "MAP"),
                (alike(|block| block & (VON_NEUMANN | CENTRE)), "MAP"),
                (
                    alike(|block| (0..8).map(|orientation| turned_block(block, orientation)).min().unwrap()),
                    "B",
                ),
                (alike(|block| (block & HEXAGONAL).count_ones() as u16 | block & CENTRE), "B"),
            ] {
                let text = rule.to_string();
                assert!(parse(&text).unwrap() == rule && text.starts_with(start), "{text}");
            }
        }
    }

    #[test]
    fn other_rules_are_refused_by_name() {
        for (text, cause) in [
            ("345/2/4", "Generations"),
            ("B2/S/C3", "Generations"),
            ("/2/3", "Generations"),
            ("B2/S/3H", "Generations"),
            ("B2/S37H", "survivals, it counts 7 neighbours, and a cell has 6"),
            ("B1c3/S012V", "births, 1 has \"c\" after it"),
            ("B2-a/S12x", "survivals, 2 has no letter 'x', only aceikn"),
            ("B3/S8c", "8 has no letter 'c', nor any other"),
            ("Ba/S", "'a' stands where a count is due"),
            ("MAPARYXfhZofugWaH7oaIDogBZofuho", "28 characters after MAP"),
            ("MAPARYXfhZofugWaH7oaIDogA", "hexagonal MAP"),
            ("MAPAAé//w", "'é' as character 3"),
            ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
            ("W22", "one-dimensional"),
            ("WireWorld", "rule table"),
            ("LifeSuper", "rule table"),
            ("B39/S23", "9 neighbours"),
            ("B3/B23", "malformed"),
            ("23", "malformed"),
            ("", "missing"),
            ("B3/S2a2-a", "2 stands twice"),
            ("B22c/S", "2 stands twice"),
            ("B3/S2c32", "2 stands twice"),
            ("B3/S23 nice", "a word after a space"),
            ("B3/S2nan3", "'n' twice"),
            ("B3/S23-", "no letter after it"),
            ("B3/S23 4", "a space between two digits"),
            ("Maze with Cats", "unknown name"),
            ("B2/S34 hexagonal", "malformed"),
            ("B2o/S2m34H", "letters are not supported"),
            ("B3/S23:T5,5", "suffix"),
        ] {
            let message = parse(text).unwrap_err().to_string();
            assert!(message.contains(cause) && message.contains(text), "{message}");
        }
    }

    #[test]
    fn a_remark_is_cut_from_a_rule() {
        for (rule, remark) in [
            ("B36/23", " (HighLife)"),
            ("B3 / S23", " (found in 1970) # by Conway"),
            ("Life without death", "  (a remark)"),
            ("B3/S23:T10, 20", " # small"),
            ("Maze with Mice", ""),
            ("23/3 p30 gun", ""),
            ("B3/S23 (a remark) 3o", ""),
            ("B3/S23 (a) 3o (b)", ""),
        ] {
            assert_eq!(without_remark(&format!("{rule}{remark}")), rule);
        }
    }
}
