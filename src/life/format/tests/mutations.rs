//! Damaged files give a board or an error, and never a panic or a hang.
//!
//! `GIGALIFE_FUZZ="rle 60 7" cargo test --lib mutated` works on one format for 60 seconds, from seed 7.

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use super::{
    examples::{BAD, CLEAN},
    *,
};
use crate::{
    life::model::topology::Topology,
    runtime::io::npy::{Order, header_bytes},
};

const PIECES: &str = "0 1 2 9 00 64 255 65535 4294967295 4294967296 1099511627776 4611686018427387904 \
    -4611686018427387904 9223372036854775807 18446744073709551615 - . , ; \" $ ! # = [ ] * o b x A O \n \r \t \
    #P #R #G #CXRLE Pos= rule= :T :P0, History True 1.0 e+ \u{feff}";

fn mutate(bytes: &mut Vec<u8>, other: &[u8], random: &mut Dice) {
    let at = random.below(bytes.len() + 1);
    let end = (at + random.below(8)).min(bytes.len());
    let piece = random.pick(&PIECES.split(' ').chain([" "]).collect::<Vec<_>>()).as_bytes();
    let number_end = at + bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let borrowed = &other[random.below(other.len() + 1)..];
    let (range, new) = match random.below(12) {
        0 => (at..bytes.len(), vec![]),
        1 | 2 => (at..end, vec![]),
        3 => (at..at, bytes[at..end].repeat(random.pick(&[1, 2, 9, 700]))),
        4 => (at..end, borrowed[..borrowed.len().min(random.below(40))].to_vec()),
        5 => (at..end.min(at + 1), vec![random.next() as u8]),
        6 => {
            (at..end.min(at + 1), bytes.get(at).map(|byte| byte ^ 1 << random.below(8)).into_iter().collect())
        }
        7 | 8 => (at..number_end, piece.to_vec()),
        _ => (at..at, piece.to_vec()),
    };
    bytes.splice(range, new);
}

/// Valid and nearly valid files of this format.
fn seeds(bench: &Bench, format: Format) -> Vec<Vec<u8>> {
    let texts = CLEAN.iter().chain(BAD).map(|example| example.0.as_bytes().to_vec());
    let (size, meta) = (Size::new(19, 4), Meta::new(Topology::Torus));
    let rows = [0x5a, 0xff, 0xe0, 0, 0, 0, 0x81, 0x3c, 0x20, 1, 2, 0x40];
    let written = EXTENSIONS.map(|extension| bench.write_rows(&format!("a.{extension}"), &meta, size, &rows));
    let far = [Run { y: -1 << 62, x: 5, len: 9 }, Run { y: 1 << 62, x: 1 << 62, len: 1 }];
    let checkpoint = Meta { lineage: Some(1), ..Meta::new(Topology::Plane) };
    let planes = ["b.rle", "b.mc"].map(|name| bench.write_runs(name, &checkpoint, &far).unwrap());
    let others = [
        [header_bytes(">f4", Order::Fortran, "3, 2"), vec![0; 24]].concat(),
        people::png_of(
            &[vec![true, false, true], vec![false; 3]],
            ::png::ColorType::Rgba,
            [&[0, 0, 9, 255], &[0; 4]],
        ),
        b"P5 2 1 65535\n\0\0\xff\xff".to_vec(),
        b"P4\n# gigalife 1\n# edges infinite\n# origin 4611686018427387900 -5\n3 2\n\xa0\x40".to_vec(),
    ];
    let is_of_format = |bytes: &Vec<u8>| {
        let input = Input::from_reader("in".into(), std::io::Cursor::new(bytes.clone()), &bench.cx);
        match recognise::recognise(input, &Overrides::default(), &bench.cx).map(|(_, found)| found) {
            Ok(Recognised::Fixed(found)) => found == format,
            Ok(Recognised::Drawing(layout)) if layout.alphabet.is_plaintext() => format == Format::Cells,
            Ok(_) => format == Format::Grid,
            Err(_) => false,
        }
    };
    texts.chain(written).chain(planes).chain(others).filter(is_of_format).collect()
}

/// Reads as much of a file as a test can hold, and says how that ended.
fn outcome(bench: &Bench, bytes: &[u8], overrides: &Overrides) -> Result<String> {
    let (board, format) = bench.open_bytes(bytes, overrides)?;
    let is_large = match &board.cells {
        Cells::Bounded(size, _) => size.bytes() > 1 << 16,
        Cells::Plane(pattern) => {
            format == Format::Macrocell && pattern.occupancy(&bench.cx)?.population > 1 << 16
        }
    };
    let runs = if is_large { 0 } else { bench.see(board)?.runs.len() + 1 };
    Ok(format!("{format} {:?} {}", runs.checked_ilog2(), bench.take_warnings().len()))
}

/// A mutant that ends in a new way is bred from. Returns how many were tried.
fn breed(format: Format, seed: u64, mut go_on: impl FnMut(u64) -> bool) -> u64 {
    let (bench, mut random, mut outcomes) = (Bench::new(8 << 20), Dice::new(seed), HashSet::new());
    let mut files = seeds(&bench, format);
    let all_flags = ["", "", "", "size=9x8", "edges=infinite"].map(flags);
    let tried = (0..).take_while(|&tried| go_on(tried)).inspect(|_| {
        let mut bytes = files[random.below(files.len())].clone();
        for _ in 0..=random.below(3) {
            mutate(&mut bytes, &files[random.below(files.len())], &mut random);
        }
        let from = random.pick(&[None, Some(format)]);
        let overrides = Overrides { from, ..all_flags[random.below(all_flags.len())].clone() };
        let result =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| outcome(&bench, &bytes, &overrides)));
        let result = result.unwrap_or_else(|_| panic!("\"{}\" with {overrides:?}", bytes.escape_ascii()));
        let kind = result.unwrap_or_else(|error| {
            error.to_string().chars().take_while(|&one| one != '"').filter(char::is_ascii_lowercase).collect()
        });
        if (outcomes.insert(kind.clone()) || kind.contains("Some") && random.below(200) == 0)
            && bytes.len() < 8000
        {
            files.push(bytes);
        }
        bench.take_warnings();
    });
    let tried = tried.count() as u64;
    assert_eq!(bench.cx.memory.available(), 8 << 20, "a lease was not returned");
    tried
}

#[test]
fn mutated_files_never_panic_or_hang() {
    let Ok(job) = std::env::var("GIGALIFE_FUZZ") else {
        return Format::NAMES
            .iter()
            .for_each(|name| _ = breed(name.parse().unwrap(), 0, |tried| tried < 4000));
    };
    let [format, seconds, seed] = job.split(' ').collect::<Vec<_>>()[..] else {
        panic!("FORMAT SECONDS SEED")
    };
    let end = Instant::now() + Duration::from_secs(seconds.parse().unwrap());
    let tried = breed(format.parse().unwrap(), seed.parse().unwrap(), |_| Instant::now() < end);
    println!("{tried} mutants of {format}");
}
