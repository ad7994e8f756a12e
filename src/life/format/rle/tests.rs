//! Pieces and stretches on any threads, against RLE that is written and read in the plainest way.

use std::{fs, io::Cursor};

use super::{RleWriter, body::Body};
use crate::{
    life::{
        format::text::Text,
        model::{
            board::Meta,
            cells::{RowReader, RowWriter, Run},
            rule::Suffix,
            runs::{RunWriter, RunsToRows, end_of, pour},
            size::{COORDINATE_LIMIT, Rect, Size},
            topology::Topology,
        },
    },
    runtime::{
        context::Context,
        io::{Input, Output},
        splitmix::split_mix,
    },
};

/// One thread; several with small pieces; and several with large ones.
fn contexts() -> [Context; 3] {
    [(1, 1 << 20), (2, 8 << 20), (3, 1 << 30)].map(|(threads, bytes)| Context::for_test(threads, bytes))
}

/// Runs whose lengths and gaps are mostly short, and now and then span many rows.
fn scattered_runs(size: Size, seed: u64) -> Vec<Run> {
    let mut lengths = (0..).map(|index| split_mix(seed, index)).map(|random| {
        let most =
            [(20_000, 400_000), (300, 2000), (10, 30), (1, 3)].iter().find(|(odds, _)| random % odds == 0);
        1 + (random >> 32) % most.unwrap().1
    });
    let (mut runs, mut cell) = (vec![], 0);
    while cell < size.cells() {
        let end = size.cells().min(cell + lengths.next().unwrap());
        while cell < end {
            let (x, y) = (cell % size.width, cell / size.width);
            let len = (end - cell).min(size.width - x);
            runs.push(Run { y: y as i64, x: x as i64, len });
            cell += len;
        }
        cell += lengths.next().unwrap();
    }
    runs
}

/// A board with `runs`, from column `left` on.
fn rows_of(runs: &[Run], size: Size, left: u64) -> Vec<u8> {
    let mut rows = vec![0; size.bytes() as usize];
    for (x, y) in runs.iter().flat_map(|run| (run.x..end_of(run)).map(|x| (left + x as u64, run.y as u64))) {
        rows[(y * size.row_bytes() + x / 8) as usize] |= 0x80 >> (x % 8);
    }
    rows
}

/// The counted letters of `runs`, without the `!`.
fn words_of(runs: &[Run]) -> Vec<String> {
    let (mut words, mut x, mut y) = (vec![], 0, 0);
    for run in runs {
        x = if run.y == y { x } else { 0 };
        for (count, letter) in [(run.y - y, '$'), (run.x - x, 'b'), (run.len as i64, 'o')] {
            match count {
                0 => {}
                1 => words.push(letter.to_string()),
                _ => words.push(format!("{count}{letter}")),
            }
        }
        (x, y) = (end_of(run), run.y);
    }
    words
}

fn plain_text(runs: &[Run]) -> String {
    let mut lines = vec![String::new()];
    for word in words_of(runs).into_iter().chain(["!".into()]) {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() <= 70 => *line += &word,
            _ => lines.push(word),
        }
    }
    lines.join("\n") + "\n"
}

/// What follows the header in the file that `fill` writes.
fn written(size: Size, cx: &Context, fill: impl FnOnce(Box<RleWriter>)) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.rle");
    let (meta, suffix) = (Meta::new(Topology::Plane), Suffix { topology: Topology::Plane, size: None });
    let frame = Rect::new(0, 0, size.width, size.height);
    fill(Box::new(
        RleWriter::new(Output::create(&path, cx).unwrap(), &meta, suffix, frame, None, cx).unwrap(),
    ));
    fs::read_to_string(path).unwrap().splitn(3, '\n').last().unwrap().to_owned()
}

#[test]
fn rows_and_runs_become_the_plain_text_on_any_threads() {
    for (width, height) in [(1, 1), (7, 200_001), (1003, 2999), (1_100_001, 5)] {
        let size = Size::new(width, height);
        let runs = scattered_runs(size, width);
        let rows = rows_of(&runs, size, 0);
        let expected = plain_text(&runs);
        for cx in &contexts() {
            let from_rows = written(size, cx, |mut writer| {
                let slab_bytes = (size.row_bytes() * height.div_ceil(11)) as usize;
                rows.chunks(slab_bytes).for_each(|slab| RowWriter::write(&mut *writer, slab).unwrap());
                RowWriter::commit(writer).unwrap();
            });
            let from_runs = written(size, cx, |mut writer| {
                runs.chunks(1001).for_each(|runs| RunWriter::write(&mut *writer, runs).unwrap());
                RunWriter::commit(writer).unwrap();
            });
            assert!(from_rows == expected && from_runs == expected, "{size} on {} threads", cx.threads);
        }
    }
}

/// `text`, with its first cell at (`left`, 0).
fn body_of(text: &str, left: i64, cx: &Context) -> Body {
    let text = Text { input: Input::from_reader("t".into(), Cursor::new(text.to_owned()), cx), line: 1 };
    Body::new(text, (left, 0), None, "", None, cx).unwrap()
}

/// The runs of that, counted from its first cell, and its extent.
fn read_at(left: i64, text: &str, cx: &Context) -> Result<(Vec<Run>, Size), String> {
    let (mut body, mut all) = (body_of(text, left, cx), vec![]);
    let take = |runs: &[Run]| {
        all.extend(runs.iter().map(|run| Run { x: run.x - left, ..*run }));
        Ok(())
    };
    pour(&mut body, cx, take).map_err(|error| error.to_string())?;
    Ok((all, body.extent()))
}

/// The same on any threads. It must equal what is read byte by byte, as a pattern near the limit is.
fn read(text: &str, contexts: &[Context]) -> Result<(Vec<Run>, Size), String> {
    let plainly = read_at(COORDINATE_LIMIT - (1 << 40), text, &contexts[0]);
    for cx in contexts {
        let found = read_at(0, text, cx);
        assert!(found == plainly, "{:?} for {:?} on {} threads", found.err(), plainly.err(), cx.threads);
        assert_eq!(cx.memory.leased_bytes(), 0);
    }
    plainly
}

#[test]
fn every_spelling_gives_the_same_runs_on_any_threads() {
    let runs = scattered_runs(Size::new(3001, 9000), 1);
    let (plain, words) = (plain_text(&runs), words_of(&runs));
    assert!(plain.len() > 1 << 20);
    let one_line = words.concat() + "!";
    let broken_anywhere: Vec<_> = one_line.as_bytes().chunks(61).map(String::from_utf8_lossy).collect();
    let with_comments: Vec<_> = words.chunks(words.len() / 3).map(<[_]>::concat).collect();
    for text in [
        plain.replace('o', "x").replace('b', " ."),
        one_line.replace("b3o", "bo2A").replace("o2b", "obb"),
        broken_anywhere.join("\r\n"),
        with_comments.join(&format!(" #C {}\n", "2o$".repeat(50_000))) + "!",
        format!("{plain}A second one:\nx = 0, y = 0\n{plain}"),
    ] {
        assert!(read(&text, &contexts()).unwrap().0 == runs, "{}", &text[..80]);
    }
}

#[test]
fn rows_that_threads_have_drawn_are_placed_exactly() {
    for (width, height, left) in [(131, 60_001, 0), (3001, 3000, 5), (2_100_001, 4, 11)] {
        let runs = scattered_runs(Size::new(width, height), width);
        let (text, size) = (plain_text(&runs), Size::new(left + width, height));
        let place = |size: Size, cx: &Context| {
            let mut reader =
                RunsToRows::new("t", Box::new(body_of(&text, left as i64, cx)), size, (0, 0), cx)?;
            let mut rows = vec![1; size.bytes() as usize];
            let slab_bytes = (size.row_bytes() * height.div_ceil(7)) as usize;
            rows.chunks_mut(slab_bytes).try_for_each(|slab| reader.read(slab))?;
            reader.finish().map(|()| rows)
        };
        let too_far = runs.iter().find(|run| end_of(run) as u64 > width - width / 10).unwrap();
        for cx in &contexts() {
            assert!(
                place(size, cx).unwrap() == rows_of(&runs, size, left),
                "{size} on {} threads",
                cx.threads
            );
            let refusal = place(Size::new(size.width - width / 10, height), cx).unwrap_err().to_string();
            assert!(refusal.contains(&format!(" and row {};", too_far.y)), "{refusal}");
        }
    }
}

#[test]
fn a_fault_far_into_a_text_has_its_line_on_any_threads() {
    let text = plain_text(&scattered_runs(Size::new(3001, 6000), 2));
    let (lines, contexts): (Vec<_>, _) = (text.lines().collect(), &contexts()[1..]);
    for (trial, (fault, cause)) in (0..).zip([
        ("z", "expected a count, b, o, $ or !"),
        ("3#", "expected b, o or $ after a count"),
        ("1 2o", "expected b, o or $ after a count"),
        ("0o", "expected a count of at least 1"),
        ("xA", "states other than those of plain Life"),
        ("#r 23/3\n", "the rule and the position above the cells"),
        ("!o$o", "no more cells after the !"),
        ("9223372036854775807o", "past the limit"),
        ("99999999999999999999999", "past the limit"),
    ]) {
        let line = lines.len() - split_mix(3, trial) as usize % (lines.len() / 3) - 1;
        let faulty = format!("{}\n{fault}{}", lines[..line].join("\n"), lines[line..].join("\n"));
        let error = read(&faulty, contexts).unwrap_err();
        assert!(error.starts_with(&format!("t:{}: ", line + 1)) && error.contains(cause), "{error}");
    }
    assert!(read(text.trim_end().trim_end_matches('!'), contexts).unwrap_err().contains("is cut short"));
}

#[test]
fn short_texts_of_any_letters_are_read_as_byte_by_byte() {
    let parts: Vec<_> =
        "b|o|o|$|1|2|0|.|A|x|y| |\n|\r\n|\t|#|4096|134217727|2147483649|!".split('|').collect();
    let (contexts, mut whole) = (&contexts()[..1], 0);
    for trial in 0..5000 {
        let part = |index| parts[split_mix(trial, index) as usize % parts.len()];
        let text = (0..1 + trial % 9).map(part).collect::<String>() + "!";
        // A longer count would pass the limit only where the text is read byte by byte.
        if !text
            .replace(char::is_whitespace, "")
            .split(|letter: char| !letter.is_ascii_digit())
            .any(|count| count.len() > 11)
        {
            whole += u32::from(read(&text, contexts).is_ok());
        }
    }
    assert!(whole > 1000);
}
