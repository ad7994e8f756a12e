//! Reads the lines of a macrocell file into a tree.

use super::head::checksum_of;
use crate::{
    Error, Result,
    context::Context,
    life::{
        cells::Pattern,
        format::{
            checksum::{ACCEPT_ANYWAY, CheckpointMark},
            pbm::Checksums,
            place::{CheckedOverrides, Found, RuleText},
            text::{self, Text},
        },
        quadtree::{LEAF_LEVEL, MOST_LEVEL, Nodes},
        rule::is_history,
        runs::{Kept, RunPacker},
    },
    memory::Share,
};

pub(crate) fn read(
    mut text: Text,
    checked: &CheckedOverrides,
    checksums: Checksums,
    cx: &Context,
) -> Result<Found> {
    let most_kept_bytes = cx.memory.share(Share::Quadtree);
    let mut nodes = Nodes::new(cx);
    let mut rule = None::<RuleText>;
    let mut generation = 0;
    let mut line = vec![];
    let mut checkpoint = None;
    text.skip_space()?;
    text.take_line(&mut line)?;
    if !line.starts_with(b"[M2]") {
        return Err(text.expected("[M2], which starts a macrocell file", &line));
    }
    while text.skip_space()?.is_some() {
        text.take_line(&mut line)?;
        match text::trim(&line) {
            [b'#', b'R', rest @ ..] if !rest.first().is_some_and(u8::is_ascii_lowercase) => {
                rule = RuleText::new(rest, text.line);
                // An unsupported rule is a better cause to give than the first of its states.
                checked.rule_and_board(text.name(), rule.as_ref())?;
            }
            [b'#', b'G', rest @ ..] if !rest.first().is_some_and(u8::is_ascii_alphabetic) => {
                let number = text::number(text::trim(rest));
                generation = number.ok_or_else(|| text.expected("a generation below 2^64", rest))?;
            }
            line if line.starts_with(b"#FRAME") => {
                return Err(text.error("a timeline of several patterns is not supported; save one frame"));
            }
            line @ [b'#', ..] => checkpoint = checkpoint.or(CheckpointMark::parse(line)),
            line @ [b'.' | b'*' | b'$', ..] => {
                let cells = leaf(line).ok_or_else(|| text.expected("a leaf of at most 8x8 cells", line))?;
                nodes.push_cells(LEAF_LEVEL, cells)?;
            }
            line => node(line, &text, rule.as_ref(), &mut nodes)?,
        }
    }
    nodes.warn_of_strays(text.name(), cx)?;
    let tree = nodes.into_tree(text.name(), cx)?;
    if let Some(CheckpointMark { lineage, checksum }) =
        checkpoint.filter(|_| checksums == Checksums::Verified)
    {
        let rule = rule.as_ref().map_or("", |rule| &rule.text);
        if checksum != checksum_of(rule, generation, lineage, tree.cell_sum(cx)?) {
            let damage =
                Error::input(format!("{} fails its checksum: it is damaged, or was edited", text.name()));
            return Err(damage.and(ACCEPT_ANYWAY));
        }
    }
    let found = if tree.bytes() <= most_kept_bytes || tree.is_repetitive() {
        Found::new(rule, tree)
    } else {
        Found::new(rule, RunPacker::all_of(&mut *tree.reader(cx)?, text.name(), cx)?)
    };
    Ok(Found { generation, lineage: checkpoint.map(|mark| mark.lineage), ..found })
}

fn leaf(line: &[u8]) -> Option<u64> {
    let (mut cells, mut x, mut y) = (0, 0, 0);
    for &byte in line {
        match byte {
            b'$' => (x, y) = (0, y + 1),
            b'.' | b'*' if x < 8 && y < 8 => {
                cells |= u64::from(byte == b'*') << (8 * y + x);
                x += 1;
            }
            _ => return None,
        }
    }
    Some(cells)
}

/// Adds a node given as its level and its quarters: the numbers of earlier nodes, or at level 1 states.
fn node(line: &[u8], text: &Text, rule: Option<&RuleText>, nodes: &mut Nodes) -> Result<()> {
    let mut numbers = text::split(line).map(text::number::<u32>);
    let [Some(level @ 1..), Some(a), Some(b), Some(c), Some(d)] = [(); 5].map(|()| numbers.next().flatten())
    else {
        return Err(text.expected("a leaf, or a level and the numbers of four nodes", line));
    };
    if numbers.next().is_some() {
        return Err(text.expected("the numbers of only four nodes", line));
    } else if level > MOST_LEVEL {
        return Err(text.error(format!("a node of level {level} passes the limit of {MOST_LEVEL} levels")));
    }
    let quarters = [a, b, c, d];
    if level == 1 {
        let most_state = if rule.is_some_and(|rule| is_history(&rule.text)) { 5 } else { 1 };
        if let Some(state) = quarters.into_iter().find(|&state| state > most_state) {
            return Err(text.error(format!("state {state} is not one of plain Life, and is not supported")));
        }
    } else if let Some(other) = quarters.into_iter().find(|&id| id != 0 && nodes.level(id) != Some(level - 1))
    {
        return Err(text.error(format!("node {other} is not an earlier node of level {}", level - 1)));
    }
    if level > LEAF_LEVEL {
        return nodes.push(level, quarters).map(drop);
    }
    let half = 1 << (level - 1);
    let cells = quarters.map(|id| if level == 1 { u64::from(id % 2) } else { nodes.cells(id) });
    nodes.push_cells(level, cells[0] | cells[1] << half | cells[2] << (8 * half) | cells[3] << (9 * half))?;
    Ok(())
}
