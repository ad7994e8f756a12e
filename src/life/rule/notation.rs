//! The ways in which people write a rule, and Golly's suffixes for bounded boards.

use std::{fmt, str::FromStr};

use super::Rule;
use crate::{
    Error, Result, display,
    life::{Edges, Size},
};

/// In lower case, and with only their letters and digits.
const NAMES: [(&[&str], &str); 13] = [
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
    (&["morley", "move"], "b368/s245"),
    (&["diamoeba"], "b35678/s5678"),
    (&["anneal"], "b4678/s35678"),
];

/// Parts `B3/S23:T10,10` at its colon.
pub(crate) fn split_suffix(text: &str) -> (&str, Option<&str>) {
    match text.split_once(':') {
        Some((rule, suffix)) => (rule, Some(suffix.trim()).filter(|suffix| !suffix.is_empty())),
        None => (text, None),
    }
}

/// Whether the rule is one like `LifeHistory`, whose further states only mark cells.
pub(crate) fn is_history(text: &str) -> bool {
    compact(split_suffix(text).0).ends_with("history")
}

/// A file's rule without the remark that may follow it after a space. Spaces may also stand inside a rule.
pub(crate) fn without_remark(text: &str) -> &str {
    let is_whole_rule = |text: &str| {
        let (rule, suffix) = split_suffix(text);
        let lacks_a_half = rule.contains(char::is_numeric)
            && rule.starts_with(['B', 'b'])
            && !rule.contains(['S', 's', '/']);
        !lacks_a_half
            && !text.ends_with(['/', ':', ','])
            && parse(rule).is_ok()
            && suffix.is_none_or(|suffix| suffix.parse::<Suffix>().is_ok())
    };
    if is_whole_rule(text) {
        return text;
    }
    let ends: Vec<_> = text.match_indices(char::is_whitespace).map(|(at, _)| at).take(16).collect();
    let mut cuts = ends.into_iter().rev().map(|end| (text[..end].trim_end(), text[end..].trim_start()));
    cuts.find(|&(rule, rest)| is_whole_rule(rule) && !could_go_on_with(rest)).map_or(text, |(rule, _)| rule)
}

/// Whether the first word of `text` could be more of a rule: counts, a neighbourhood's letter, or a suffix.
fn could_go_on_with(text: &str) -> bool {
    match text.split_whitespace().next().unwrap_or_default().to_ascii_lowercase().as_bytes() {
        [b'0'..=b'9' | b'/' | b':' | b',' | b'+' | b'*', ..] | [b'-', _, ..] | [b'h' | b'v'] => true,
        word @ [_, b'0'..=b'9', ..] => word.contains(&b',') || word[0] == b's',
        _ => false,
    }
}

fn compact(text: &str) -> String {
    text.split_whitespace().collect::<String>().to_ascii_lowercase()
}

pub(super) fn parse(text: &str) -> Result<Rule> {
    let compact = compact(text);
    let plain = compact.strip_suffix("history").unwrap_or(&compact);
    let name: String = plain.chars().filter(|letter| !"'’&-_".contains(*letter)).collect();
    let plain = NAMES.iter().find(|(names, _)| names.contains(&&*name)).map_or(plain, |(_, rule)| rule);
    life_like(plain).ok_or_else(|| {
        let text = display::quoted(text.trim().as_bytes());
        Error::options(format!("the rule {text} {}", fault(plain)))
            .and("expected a Life-like rule such as B3/S23")
    })
}

fn life_like(text: &str) -> Option<Rule> {
    let mask = |digits: &str| digits.chars().try_fold(0, |mask, digit| Some(mask | 1 << digit.to_digit(9)?));
    // A Generations rule of two states is a Life-like one.
    let in_two_states = ["/2", "/c2", "/g2"].iter().find_map(|states| text.strip_suffix(states));
    let text = in_two_states.filter(|rule| rule.contains('/')).unwrap_or(text);
    let (first, second) = match text.split_once(['/', '_']) {
        Some(halves) => halves,
        None if text.starts_with(['b', 's']) => {
            text.split_at(text[1..].find(['b', 's']).map_or(text.len(), |at| at + 1))
        }
        None => return None,
    };
    // A half without its letter is what the other half is not, and without any the survivals come first.
    let are_births_first = first.starts_with('b') || !first.starts_with('s') && second.starts_with('s');
    let (birth, survival) = if are_births_first { (first, second) } else { (second, first) };
    let counts = |half: &str, letter: char| mask(half.strip_prefix(letter).unwrap_or(half));
    Some(Rule::from_masks(counts(birth, 'b')?, counts(survival, 's')?))
}

/// Why `text` is no Life-like rule.
fn fault(text: &str) -> &'static str {
    let numbered =
        |letter| text.strip_prefix(letter).is_some_and(|rest: &str| rest.starts_with(char::is_numeric));
    let made_of = |letters: &str| text.chars().all(|one| one.is_ascii_digit() || letters.contains(one));
    let has_counts = numbered('b') || numbered('s') || text.contains('/');
    if text.contains(':') {
        "has a suffix, which has no place here"
    } else if numbered('r') && text.contains(',') {
        "is a Larger than Life rule, which is not supported"
    } else if numbered('w') && made_of("w") {
        "is a one-dimensional rule, which is not supported"
    } else if text.starts_with("map") {
        "is a non-totalistic MAP rule, which is not supported"
    } else if text.matches('/').count() == 2 || numbered('g') && made_of("gbs/") {
        "is a Generations rule, which is not supported"
    } else if has_counts && text.ends_with('h') {
        "is for a hexagonal grid, which is not supported"
    } else if has_counts && text.ends_with('v') {
        "is for the von Neumann neighbourhood, which is not supported"
    } else if made_of("bs/_") {
        if text.contains('9') { "counts 9 neighbours, and a cell has 8" } else { "is malformed" }
    } else if has_counts && made_of("bs/_-cekainyqjrtwz") {
        "is non-totalistic, which is not supported"
    } else {
        "is an unknown name or a rule table, which is not supported"
    }
}

/// What a suffix says: dead or torus edges around a size, or infinite ones around none.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Suffix {
    pub edges: Edges,
    pub size: Option<Size>,
}

/// Reads what follows the colon.
impl FromStr for Suffix {
    type Err = Error;

    fn from_str(suffix: &str) -> Result<Self> {
        let refuse = |what: &str| {
            let suffix = display::quoted(format!(":{suffix}").as_bytes());
            Error::options(format!("the suffix {suffix} {what}"))
                .and("expected :Pw,h for dead edges or :Tw,h for a torus")
        };
        let unsupported = |what: &str| refuse(&format!("means {what}, which is not supported"));
        let compact = compact(suffix);
        let (edges, sides) = match compact.split_at_checked(1) {
            Some(("p", sides)) => (Edges::Dead, sides),
            Some(("t", sides)) if sides.contains(['+', '-']) => return Err(unsupported("a shifted torus")),
            Some(("t", sides)) => (Edges::Torus, sides),
            Some(("k", _)) => return Err(unsupported("a Klein bottle")),
            Some(("c", _)) => return Err(unsupported("a cross-surface")),
            Some(("s", _)) => return Err(unsupported("a sphere")),
            _ => return Err(refuse("is malformed")),
        };
        let (width, height) = sides.split_once(',').unwrap_or((sides, sides));
        match (width.parse(), height.parse()) {
            (Ok(0), Ok(0)) => Ok(Self { edges: Edges::Infinite, size: None }),
            (Ok(0), Ok(_)) | (Ok(_), Ok(0)) if edges == Edges::Torus => Err(unsupported("an infinite tube")),
            (Ok(0), Ok(_)) | (Ok(_), Ok(0)) => Err(unsupported("an infinite strip")),
            (Ok(width), Ok(height)) => Ok(Self { edges, size: Some(Size::new(width, height)) }),
            _ => Err(refuse("is malformed or too large")),
        }
    }
}

/// With its colon. The infinite plane needs no suffix, and a board without cells has none.
impl fmt::Display for Suffix {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(size) = self.size.filter(|size| !size.is_empty()) else { return Ok(()) };
        let letter = match self.edges {
            Edges::Torus => 'T',
            Edges::Dead | Edges::Infinite => 'P',
        };
        write!(out, ":{letter}{},{}", size.width, size.height)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_notation_gives_its_rule() {
        for (rule, texts) in [
            ("B3/S23", &["b3/s23", "B3S23", "23/3", "S23/B3", "s32b3", "B3_S23", " B3 / S23 "][..]),
            ("B3/S23", &["B3/23", "3/S23", "23/B3", "S23/3", "23/3/2", "B3/S23/C2"]),
            ("B3/S23", &["Life", "Conway's Life", "LifeHistory", "B3/S23History"]),
            ("B2/S", &["B2/S", "B2", "/2", "Seeds", "S/B2"]),
            ("B/S23", &["23/", "S23", "B/S23"]),
            ("B36/S23", &["HighLife", "23/36"]),
            ("B3678/S34678", &["DayAndNight", "Day & Night"]),
        ] {
            texts.iter().for_each(|text| assert_eq!(parse(text).unwrap().to_string(), rule, "{text}"));
        }
    }

    #[test]
    fn every_rule_reads_as_it_prints() {
        for masks in (0..1u32 << 18).step_by(7) {
            let rule = Rule::from_masks(masks as u16, (masks >> 9) as u16);
            assert_eq!(parse(&rule.to_string()).unwrap(), rule);
        }
    }

    #[test]
    fn other_rules_are_refused_by_name() {
        for (text, cause) in [
            ("345/2/4", "Generations"),
            ("B2/S/C3", "Generations"),
            ("/2/3", "Generations"),
            ("B2/S34H", "hexagonal"),
            ("B13/S012V", "von Neumann"),
            ("B2-a/S12", "non-totalistic"),
            ("B3_S23-a4ei6", "non-totalistic"),
            ("MAPARYXfhZofugWaH7oaIDogBZofuho", "MAP"),
            ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
            ("W22", "one-dimensional"),
            ("WireWorld", "rule table"),
            ("LifeSuper", "rule table"),
            ("B39/S23", "9 neighbours"),
            ("B3/B23", "malformed"),
            ("23", "malformed"),
            ("", "malformed"),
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
            ("B3 / S23", " found in 1970"),
            ("B3 S23", " x"),
            ("23/3", " p30 gun"),
            ("B2/S34 H", ""),
            ("B3/S2 -i34q", ""),
            ("B36 and S23", ""),
            ("B3/S 23", " x"),
            ("B3/S23 T10,10", ""),
            ("Life without death", "  a remark"),
            ("B3/S23:T10, 20", " # small"),
            ("B3/S23 :K10,10", ""),
            ("WireWorld (a table)", ""),
        ] {
            assert_eq!(without_remark(&format!("{rule}{remark}")), rule);
        }
    }

    #[test]
    fn suffixes() {
        for (suffix, printed) in [("T10", ":T10,10"), ("p3, 4", ":P3,4"), ("P0,0", ""), ("T0", "")] {
            assert_eq!(suffix.parse::<Suffix>().unwrap().to_string(), printed);
        }
        for (suffix, cause) in [
            ("T30+5,20", "shifted"),
            ("T30,20-1", "shifted"),
            ("T0,20", "tube"),
            ("P20,0", "strip"),
            ("K30*,20", "Klein"),
            ("C4,4", "cross-surface"),
            ("S30", "sphere"),
            ("T", "malformed"),
            ("T1,2,3", "malformed"),
        ] {
            assert!(suffix.parse::<Suffix>().unwrap_err().to_string().contains(cause), "{suffix}");
        }
    }
}
