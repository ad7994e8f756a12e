//! Damaged texts: a foreign token always brings an error, and no damage brings a panic or a hang.
//!
//! `GIGALIFE_FUZZ="coins 60 7" cargo test --lib mutated_texts` goes on for 60 seconds, from seed 7.

use std::{
    collections::HashSet,
    sync::mpsc,
    time::{Duration, Instant},
};

use super::*;

/// The same three games in each format and layout. Between `<` and `>` stand comments, titles, names and cells of text.
const TEXTS: [(Option<InputFormat>, &str); 25] = [
    (None, "31 2 2\n1.5 -4\n8 15 3 7\n"),
    (None, "31,2,2 <# first>\n1.5,-4,\n<# last>\n8,15,3,7"),
    (None, "31;2;2\r\n1,5;-4\r\n8;15;3;7\r\n"),
    (None, "31\t2\t2\n1.5\t-4\n8\t15\t3\t7\n"),
    (None, "[31, 2, 2]\n(1.5, -4)\n[8 15\n 3 7]\n"),
    (None, "<a = >[31,2,2]\n<b >= {1.5,-4};\narray([8, 15, 3, 7], <dtype=int8>)\n"),
    (None, "[1] 31 2 2\n[1] 1.5 -4\n[1] 8 15\n[3] 3 7\n"),
    (None, "<c0,c1,c2,c3>\n31,2,2,\n1.5,-4,,\n8,15,3,7\n"),
    (None, "<Games of May>\n\n<c1;c0;c2;c3>\n2;31;2\n-4;1,5\n15;8;3;7\n"),
    (None, "<,0,1,2,3>\n<0>,31,2,2,\n<1>,1.5,-4,,\n<2>,8,15,3,7\n"),
    (None, "\"31\",\"2\",\"2\"\n\"1.5\",\"-4\"\n\"8\",\"15\",\"3\",\"7\"\n"),
    (None, "<name,coins>\n<a>,\"[31, 2, 2]\"\n<b>,\"[1.5, -4]\"\n<c>,\"[8, 15, 3, 7]\"\n"),
    (None, "<name\tcoins>\n<a>\t31 2 2\n<b>\t1.5 -4\n<c>\t8|15|3|7\n"),
    (None, "<     0   1   2   3>\n<0>   31   2   2 NaN\n<1>  1.5  -4 NaN NaN\n<2>    8  15   3   7\n"),
    (None, "<\"V1\" \"V2\" \"V3\" \"V4\">\n<\"1\"> 31 2 2 NA\n<\"2\"> 1.5 -4 NA NA\n<\"3\"> 8 15 3 7\n"),
    (None, "[[31,2,2],[1.5,-4],\n [8, 15, 3, 7]]"),
    (
        None,
        "{\"<a>\":[31,2,2],\"<n>\":1}\n{\"<a>\":[1.5,-4],\"<n>\":true}\n{\"<n>\":\"<x>\",\"<a>\":\"8 15 3 7\"}\n",
    ),
    (
        None,
        "<// saved>\n[{\"<c0>\":31,\"<c1>\":2,\"<c2>\":2},\n{\"<c0>\":1.5,\"<c1>\":-4},{\"<c0>\":8,\"<c1>\":15,\"<c2>\":3,\"<c3>\":7}]",
    ),
    (None, "3\n31 2 2\n2\n1.5 -4\n4\n8 15 3 7\n0\n"),
    (None, "3\n3 31 2 2\n2 1.5 -4\n4 8 15 3 7\n"),
    (Some(InputFormat::Judge), "3 31 2 2\n2\n1.5 -4\n4\n8 15\n3 7\n"),
    (Some(InputFormat::Lines), "31 2 2\n[1.5, -4]\n8|15|3|7\n"),
    (Some(InputFormat::Csv), "31,2,2\n1.5,-4\n8,15,3,7\n"),
    (Some(InputFormat::Jsonl), "[31,2,2]\n[1.5,-4]\n\"[8,15,3,7]\"\n"),
    (Some(InputFormat::Column), "<coins>\n31\n2\n2\n"),
];

const FOREIGN: [&str; 12] = ["@", "x", "oops", "?", "é", "1x", "x1", "$5", "5%", "=", "\\", "1/2"];
const PIECES: &str = "0 1 9 000 400 65536 18446744073709551615 1e400 - . , ; | \" ' # = [ ] { } ( ) : \n \r \t nan id c0 \
    [1] ``` sep= Total null array([ \u{feff} \u{a0}";

/// Seeded choices.
struct Draws(u64, u64);

impl Draws {
    fn below(&mut self, end: usize) -> usize {
        self.1 += 1;
        (split_mix(self.0, self.1) % end as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// The text without its `<` and `>`, and the places in it that lie outside those.
fn unmarked(marked: &str) -> (String, Vec<usize>) {
    let (mut text, mut places) = (String::new(), vec![]);
    for (index, part) in marked.split(['<', '>']).enumerate() {
        if index % 2 == 0 {
            let is_last = index == marked.matches(['<', '>']).count();
            places
                .extend(text.len() + usize::from(index > 0)..text.len() + part.len() + usize::from(is_last));
        }
        text += part;
    }
    (text, places)
}

fn solve_text(folder: &TempDir, bytes: &[u8], options: impl Fn(Solve) -> Solve) -> Observed {
    let job = options(job_on(folder, "text", bytes));
    seen(&job, attempt(&job, Resources { threads: 1, ..Resources::default() }))
}

#[test]
fn a_foreign_token_brings_an_error_wherever_it_is_put() {
    let folder = tempdir().unwrap();
    let mut misread = vec![];
    let expected = "index,winner,first_total,second_total\n0,first,33,2\n1,first,1.5,-4\n2,first,22,11\n";
    for (seed, (from, marked)) in (0..).zip(TEXTS) {
        let solve = |text: &str| solve_text(&folder, text.as_bytes(), |job| Solve { from, ..job });
        let (text, places) = unmarked(marked);
        let clean = solve(&text);
        let output = clean.output.as_deref().unwrap_or_else(|| panic!("{text:?}: {clean:?}"));
        assert!(expected.starts_with(output) && clean.result.unwrap().arrays > 0, "{text:?}: {output}");
        let mut draws = Draws(seed, 0);
        for place in places.into_iter().flat_map(|place| [place; 4]) {
            let gaps = ["", "", " ", ",", "\n"];
            let token = [draws.pick(&gaps), draws.pick(&FOREIGN), draws.pick(&gaps)].concat();
            let damaged = [&text[..place], &token, &text[place..]].concat();
            let seen = solve(&damaged);
            // Before the first value it may be a title, and at the start of a line a name or a cell of text.
            let starts_line = place == 0 || text[..place].ends_with('\n');
            let is_title =
                starts_line && seen.output == clean.output && (place == 0 || marked.starts_with('<'));
            let is_row_name = token.starts_with('\n') && marked.starts_with("<,");
            if seen.result.is_ok() && !is_title && !is_row_name {
                misread.push(damaged);
            }
        }
    }
    assert!(misread.is_empty(), "{misread:#?}");
}

fn mutate(bytes: &mut Vec<u8>, other: &[u8], draws: &mut Draws) {
    let start = draws.below(bytes.len() + 1);
    let end = bytes.len().min(start + draws.pick(&[0, 0, 1, 1, 5, 1000]));
    let new = match draws.below(6) {
        0 => vec![],
        1 => bytes[start..end].repeat(draws.pick(&[2, 9, 3000])),
        2 => other.iter().skip(draws.below(other.len() + 1)).take(draws.below(30)).copied().collect(),
        3 => vec![draws.below(256) as u8],
        _ => draws.pick(&Vec::from_iter(PIECES.split(' ').chain([" "]))).into(),
    };
    bytes.splice(start..end, new);
}

/// Solves mutants, and announces each to `watch` first. One that ends in a new way is bred from.
fn breed(seed: u64, go_on: impl Fn(u64) -> bool, watch: &mpsc::Sender<String>) {
    let (folder, mut draws, mut endings) = (tempdir().unwrap(), Draws(seed, 0), HashSet::new());
    let mut files = Vec::from_iter(TEXTS.map(|(from, marked)| (from, unmarked(marked).0.into_bytes())));
    for _ in (0..).take_while(|&tried| go_on(tried)) {
        let (from, mut bytes) = files[draws.below(files.len())].clone();
        for _ in 0..=draws.below(3) {
            mutate(&mut bytes, &files[draws.below(files.len())].1, &mut draws);
            bytes.truncate(100_000);
        }
        let header = draws.pick(&[None, None, None, Some(true), Some(false)]);
        let thousands = draws.pick(&[None, None, None, Some(Thousands::Comma), Some(Thousands::Space)]);
        let (id, keep_going) = (draws.pick(&[None, None, None, Some("0")]), draws.below(2) == 0);
        let flags = format!("{from:?} {header:?} {thousands:?} {id:?} {keep_going}");
        watch.send(format!("\"{}\" with {flags}", bytes.escape_ascii())).unwrap();
        let options = |job| Solve { from, header, thousands, keep_going, id: id.map(String::from), ..job };
        let ending = solve_text(&folder, &bytes, options).result.err().unwrap_or_default();
        let words: String =
            ending.rsplit('"').take(1).flat_map(str::chars).filter(char::is_ascii_lowercase).collect();
        if endings.insert(words) && bytes.len() < 2000 {
            files.push((from, bytes));
        }
    }
    assert!(endings.len() > 20);
}

#[test]
fn mutated_texts_never_panic_or_hang() {
    const MOST_SECONDS_EACH: u64 = 60;
    let job = std::env::var("GIGALIFE_FUZZ").unwrap_or_default();
    let (seconds, seed) = match job.split(' ').collect::<Vec<_>>()[..] {
        ["coins", seconds, seed] => (seconds.parse().unwrap(), seed.parse().unwrap()),
        _ => (0, 0),
    };
    let end = Instant::now() + Duration::from_secs(seconds);
    let (watch, mutants) = mpsc::channel();
    let breeder =
        std::thread::spawn(move || breed(seed, |tried| tried < 3000 || Instant::now() < end, &watch));
    let mut last = String::new();
    loop {
        match mutants.recv_timeout(Duration::from_secs(MOST_SECONDS_EACH)) {
            Ok(mutant) => last = mutant,
            Err(mpsc::RecvTimeoutError::Timeout) => panic!("a hang on {last}"),
            Err(mpsc::RecvTimeoutError::Disconnected) => break,
        }
    }
    assert!(breeder.join().is_ok(), "a panic on {last}");
}
