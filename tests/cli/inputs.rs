//! No job loses an input, whatever its files are called and however they are linked.

use std::{fs, io};

use crate::shell::{Dice, Folder, symlink};

/// A command with `IN` for its input, its main output, and all else that it may create, replace or remove.
type Job = (&'static str, Option<&'static str>, &'static [&'static str]);

const BOARD_JOBS: [Job; 7] = [
    (
        "run IN --from pbm -o o.pbm",
        Some("o.pbm"),
        &["o.pbm.partial", "o.pbm.checkpoint", "o.pbm.checkpoint.partial"],
    ),
    (
        "run IN --from pbm -g 3 --depth 1 -o o.pbm --checkpoint-every 0s",
        Some("o.pbm"),
        &["o.pbm.partial", "o.pbm.checkpoint", "o.pbm.checkpoint.partial"],
    ),
    ("run IN --from pbm --stats s.csv", None, &["s.csv", "s.csv.partial"]),
    ("run IN --from pbm --frames g{}.pbm", None, &["g0.pbm", "g1.pbm", "g0.pbm.partial", "g1.pbm.partial"]),
    ("run IN --from pbm --frames f.gif", None, &["f.gif", "f.gif.partial"]),
    ("convert IN --from pbm o.rle", Some("o.rle"), &["o.rle.partial", "o.rle.checkpoint.partial"]),
    ("render IN --from pbm -o p.png", None, &["p.png", "p.png.partial"]),
];
const TABLE_JOBS: [Job; 2] = [
    ("coins solve IN --from csv --keep generation -o r.csv", Some("r.csv"), &["r.csv", "r.csv.partial"]),
    ("plot IN -o p.svg", None, &["p.svg", "p.svg.partial"]),
];

#[derive(Debug, Clone, Copy)]
enum Pairing {
    SameName,
    HardLink,
    LinkToInput,
    InputIsLink,
    OnStdin,
    /// The main output is a link, so the file beside its target is used.
    BesideLinkedOutput,
}

fn assert_input_survives(content: &[u8], (command, output, written): Job) {
    use Pairing::*;
    for name in written {
        for pairing in [SameName, HardLink, LinkToInput, InputIsLink, OnStdin, BesideLinkedOutput] {
            let folder = Folder::new();
            let (input, data) = match (pairing, output) {
                (SameName, _) => (name.to_string(), name.to_string()),
                (HardLink | LinkToInput, _) => ("in".into(), "in".into()),
                (InputIsLink, _) => ("in".into(), name.to_string()),
                (OnStdin, _) => ("-".into(), name.to_string()),
                (BesideLinkedOutput, Some(output)) => {
                    (name.replace(output, "real"), name.replace(output, "real"))
                }
                (BesideLinkedOutput, None) => continue,
            };
            folder.write(&data, content);
            let linked = match pairing {
                HardLink => fs::hard_link(folder.path("in"), folder.path(name)),
                LinkToInput => symlink("in", folder.path(name)),
                InputIsLink => symlink(name, folder.path("in")),
                BesideLinkedOutput => symlink("real", folder.path(output.unwrap())),
                SameName | OnStdin => Ok(()),
            };
            if linked.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::Unsupported) {
                continue;
            }
            linked.unwrap();
            let line = format!("gigalife {} < {data}", command.replace("IN", &input));
            let ended = folder.attempt(&line);
            assert!(matches!(ended.status, Some(0 | 2)), "{ended:?}");
            assert!(
                fs::read(folder.path(&data)).is_ok_and(|bytes| bytes == content),
                "{pairing:?}: {ended:?}"
            );
        }
    }
}

#[test]
fn boards_survive_every_pairing() {
    let board = Folder::new().bytes("gigalife random 9x7 -o -");
    for job in BOARD_JOBS {
        assert_input_survives(&board, job);
    }
}

#[test]
fn tables_survive_every_pairing() {
    for job in TABLE_JOBS {
        assert_input_survives(b"generation,population\n0,5\n1,6\n", job);
    }
}

/// Gives a few names to the input, and makes a few others links to each other. Returns the input's names.
fn tangle(folder: &Folder, names: &[String], content: &[u8], dice: &mut Dice) -> Vec<String> {
    let mut of_input = vec![dice.pick(names)];
    folder.write(&of_input[0], content);
    for _ in 0..dice.below(5) {
        let (name, target) = (dice.pick(names), dice.pick(&of_input));
        match dice.below(3) {
            0 if fs::hard_link(folder.path(&of_input[0]), folder.path(&name)).is_ok() => of_input.push(name),
            1 if symlink(target, folder.path(&name)).is_ok() => of_input.push(name),
            _ => drop(symlink(dice.pick(names), folder.path(&name))),
        }
    }
    of_input
}

#[test]
fn no_tangle_of_names_and_links_loses_an_input() {
    let board = Folder::new().bytes("gigalife random 9x7 -o -");
    let suffixes = ["", "", ".partial", ".checkpoint", ".checkpoint.partial", ".journal"];
    let names: Vec<_> = ["f0.pbm", "f1.pbm"]
        .iter()
        .flat_map(|stem| suffixes.map(|suffix| format!("{stem}{suffix}")))
        .collect();
    let jobs = [
        "run IN -g 0 -o OUT --to pbm",
        "run IN -g 2 --depth 1 -o OUT --to pbm --checkpoint-every 0s --resume",
        "run IN -o OUT --to rle --stats OTHER",
        "run IN --stats OTHER",
        "run IN --frames f{}.pbm",
        "convert IN OUT --to npy",
        "coins solve IN -o OUT --keep-going",
    ];
    let mut dice = Dice::new(1);
    // Windows is slow to start a program.
    let cases = if cfg!(unix) { 500 } else { 100 };
    for case in 0..cases {
        let folder = Folder::new();
        let job = dice.pick(&jobs);
        let content = if job.starts_with("coins") { b"3 2 2\n" } else { &board[..] };
        let of_input = tangle(&folder, &names, content, &mut dice);
        let (input, output) = (dice.pick(&of_input), dice.pick(&names));
        let real = |name: &str| fs::canonicalize(folder.path(name)).ok();
        // To name a board as the output asks for it to be replaced.
        if job.contains("OUT") && !job.starts_with("coins") && real(&input) == real(&output) {
            continue;
        }
        let spelled = format!("{}{input}", dice.pick(&["", "./", "$PWD/", "- < "]));
        let line = job.replace("OTHER", &dice.pick(&names)).replace("OUT", &output).replace("IN", &spelled);
        let ended = folder.attempt(&format!("gigalife {line}"));
        assert!(matches!(ended.status, Some(0..=2)), "case {case}: {ended:?}");
        assert!(fs::read(folder.path(&input)).is_ok_and(|bytes| bytes == content), "case {case}: {ended:?}");
    }
}

#[test]
fn a_board_is_not_taken_for_its_own_journal() {
    for link in if cfg!(unix) { &["ln", "ln -s"][..] } else { &["ln"] } {
        let folder = Folder::new();
        folder.run(&format!("gigalife random 9x7 -o a.pbm; cp a.pbm b.pbm; {link} a.pbm a.pbm.journal"));
        folder.fails(2, "same file", "gigalife run a.pbm --in-place");
        folder.assert_same("a.pbm", "b.pbm");
    }
}

#[test]
fn damage_in_a_compressed_file_is_named_whatever_it_garbles() {
    let folder = Folder::new();
    for name in ["a.rle.gz", "a.cells.gz", "a.rle.zst"] {
        folder.gigalife(&format!("random 1200 --edges infinite -o {name}"));
        let whole = folder.read(name);
        for part in 1..8 {
            let mut damaged = whole.clone();
            damaged[whole.len() * part / 8] ^= 0x10;
            folder.write(name, damaged);
            folder.refuses(&format!("convert {name} b.pbm"), 1, "is cut short or damaged");
        }
    }
}
