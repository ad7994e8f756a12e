//! Reads the lines of a macrocell file into a tree.

use rustc_hash::FxHashSet;

use super::head::checksum_of;
use crate::{
    Error, Result,
    life::{
        format::{
            checksum::{CheckpointMark, accept_anyway},
            pbm::Checksums,
            place::{CheckedOverrides, FilePattern, RuleText, Rules},
            text::{self, Text},
        },
        model::{
            cells::Pattern,
            quadtree::{LEAF_LEVEL, MOST_LEVEL, Nodes},
            rule::is_history,
            runs::{Kept, RunPacker},
        },
    },
    runtime::{context::Context, memory::Share},
};

pub(crate) fn read(
    mut text: Text,
    checked: &CheckedOverrides,
    checksums: Checksums,
    cx: &Context,
) -> Result<FilePattern> {
    let most_kept_bytes = cx.memory.share(Share::Quadtree);
    let mut nodes = Nodes::new(cx);
    let mut rules = Rules::default();
    let mut generation = 0;
    let mut line = vec![];
    let mut checkpoint = None;
    // The nodes below a leaf's level that no other has used yet. The tree keeps only their cells.
    let mut unused_small = FxHashSet::default();
    text.skip_space()?;
    text.take_line(&mut line)?;
    if !line.starts_with(b"[M2]") {
        return Err(text.expected("[M2], which starts a macrocell file", &line));
    } else if line.contains(&b'$') {
        return Err(text.expected("the nodes on lines of their own", &line));
    }
    while text.skip_space()?.is_some() {
        text.take_line(&mut line)?;
        match text::trim(&line) {
            [b'#', b'R', rest @ ..] if !rest.first().is_some_and(u8::is_ascii_lowercase) => {
                rules.add(RuleText::new(rest, text.line));
                // An unsupported rule is a better cause to give than the first of its states.
                checked.rule_and_board(text.name(), rules.last.as_ref())?;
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
            line => node(line, &text, rules.last.as_ref(), &mut nodes, &mut unused_small)?,
        }
    }
    let rule = checked.only_rule(text.name(), rules)?;
    unused_small.remove(&(nodes.len() as u32 - 1));
    if !unused_small.is_empty() || nodes.has_strays(cx)? {
        let name = text.name();
        return Err(Error::input(format!(
            "{name} is cut short: it has nodes that are no part of its last one"
        )));
    }
    let tree = nodes.into_tree(text.name(), cx)?;
    if let Some(CheckpointMark { lineage, checksum }) =
        checkpoint.filter(|_| checksums == Checksums::Verified)
    {
        let rule = rule.as_ref().map_or("", |rule| &rule.text);
        if checksum != checksum_of(rule, generation, lineage, tree.cell_sum(cx)?) {
            let damage =
                Error::input(format!("{} fails its checksum: it is damaged, or was edited", text.name()));
            return Err(damage.and(accept_anyway()));
        }
    }
    let found = if tree.bytes() <= most_kept_bytes || tree.is_repetitive() {
        FilePattern::new(rule, tree)
    } else {
        FilePattern::new(rule, RunPacker::all_of(&mut *tree.reader(cx)?, text.name(), cx)?)
    };
    Ok(FilePattern { generation, lineage: checkpoint.map(|mark| mark.lineage), ..found })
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
fn node(
    line: &[u8],
    text: &Text,
    rule: Option<&RuleText>,
    nodes: &mut Nodes,
    unused_small: &mut FxHashSet<u32>,
) -> Result<()> {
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
    for id in quarters.iter().filter(|_| level > 1) {
        unused_small.remove(id);
    }
    if level < LEAF_LEVEL {
        unused_small.insert(nodes.len() as u32);
    }
    let half = 1 << (level - 1);
    let cells = quarters.map(|id| if level == 1 { u64::from(id % 2) } else { nodes.cells(id) });
    nodes.push_cells(level, cells[0] | cells[1] << half | cells[2] << (8 * half) | cells[3] << (9 * half))?;
    Ok(())
}
