//! Real processes, stopped by real signals.

use std::{thread, time::Instant};

use crate::shell::{Folder, Signal};

#[test]
fn a_stopped_run_says_what_it_kept() {
    let folder = Folder::new();
    folder.run("gigalife random 2000x2000 --rule B357/S1348 -o a.pbm");
    let stop = |flags: &str, signal| {
        let _ = std::fs::remove_file(folder.path("s.csv"));
        let running =
            folder.start(&format!("gigalife run a.pbm -g 1e15 --stats s.csv --stats-every log {flags}"));
        folder.wait_until(|folder| folder.path("s.csv").metadata().is_ok_and(|found| found.len() > 0));
        running.stop(signal)
    };
    stop("-o b.pbm", Signal::INT).assert_failed(130, "no board was saved");
    assert_eq!(folder.names(), "a.pbm s.csv");
    for (signal, status) in [(Signal::INT, 130), (Signal::HUP, 129), (Signal::TERM, 143)] {
        folder.run("rm -f b.pbm.checkpoint");
        stop("-o b.pbm --checkpoint-every 2h", signal).assert_failed(status, "--resume");
        assert_eq!(folder.names(), "a.pbm b.pbm.checkpoint s.csv");
    }
    stop("--in-place", Signal::TERM).assert_failed(143, "a.pbm.journal");
    for command in [
        "info a.pbm",
        "run a.pbm",
        "convert a.pbm c.rle",
        "render a.pbm",
        "run a.pbm --from pbm --ignore-checksum",
    ] {
        folder.fails(1, "gigalife run a.pbm --in-place", &format!("gigalife {command}"));
    }
}

const ENDLESS: &str =
    "gigalife run --random 500x500 --rule B357/S1348 -g 1e15 -o b.pbm --resume --stats s.csv";

fn has_rows(folder: &Folder) -> bool {
    folder.path("s.csv").metadata().is_ok_and(|found| found.len() > 0)
}

#[test]
#[cfg_attr(windows, ignore = "needs nohup")]
fn a_signal_saves_the_run_unless_it_is_ignored() {
    for (start, signal, status) in
        [("", Signal::HUP, 129), ("nohup", Signal::HUP, 143), ("env --ignore-signal=INT", Signal::INT, 143)]
    {
        let folder = Folder::new();
        let running = folder.start(&format!("{start} {ENDLESS}"));
        folder.wait_until(has_rows);
        running.signal(signal);
        if status == 143 {
            let len_bytes = folder.read("s.csv").len();
            folder.wait_until(|folder| folder.read("s.csv").len() > len_bytes + 200_000);
            running.signal(Signal::TERM);
        }
        running.wait().assert_failed(status, "is saved in b.pbm.checkpoint");
    }
}

#[test]
#[ignore = "needs bash and script"]
#[cfg(unix)]
fn ctrl_c_saves_the_run_and_ends_the_shells_loop() {
    let folder = Folder::new();
    folder.write("loop", format!("for turn in 1 2; do touch turn$turn; {ENDLESS}; done"));
    let typist =
        "until [ -s s.csv ]; do sleep 0.05; done; printf '\\003'; until [ -e ended ]; do sleep 0.05; done";
    folder
        .attempt(&format!("({typist}) | (timeout 60 script -qc 'bash loop' /dev/null || true; touch ended)"));
    assert_eq!(folder.names(), "b.pbm.checkpoint ended loop s.csv turn1");
}

#[test]
#[cfg(unix)]
fn a_signal_and_its_echo_count_as_one() {
    let folder = Folder::new();
    let running = folder.start("gigalife run --random 4000x4000 -g 1e15 -o b.pbm --resume --stats s.csv");
    folder.wait_until(|folder| folder.path("s.csv").metadata().is_ok_and(|found| found.len() > 0));
    running.signal(Signal::INT);
    assert!(running.stop(Signal::TERM).stderr.contains("is saved in b.pbm.checkpoint"));
}

#[test]
#[cfg_attr(windows, ignore = "needs mkfifo")]
fn a_second_signal_ends_a_run_that_cannot_stop_by_itself() {
    let folder = Folder::new();
    folder.run("mkfifo pipe");
    let running = folder.start("gigalife run --random 9x9 -o b.pbm --resume --stats pipe");
    folder.wait_until(|folder| folder.has("b.pbm.partial"));
    for _ in 0..8 {
        running.signal(Signal::TERM);
        thread::sleep(std::time::Duration::from_millis(250));
    }
    assert_eq!(running.stop(Signal::KILL).status, Some(143));
}

#[test]
#[cfg_attr(windows, ignore = "needs mkfifo")]
fn a_silent_pipe_does_not_hold_up_a_stop() {
    let folder = Folder::new();
    folder.run("mkfifo pipe");
    let mut pipe = std::fs::File::options().read(true).write(true).open(folder.path("pipe")).unwrap();
    let reading = folder.start("gigalife run pipe -o b.pbm");
    std::io::Write::write_all(&mut pipe, &[&b"P4\n8000 8000\n"[..], &[0; 100_000]].concat()).unwrap();
    folder.wait_until(|folder| folder.has("b.pbm.partial"));
    reading.stop(Signal::TERM).assert_failed(143, "interrupted");
    assert_eq!(folder.names(), "pipe");

    // What the first run left unread must not pass for a sign that the second has started.
    drop(pipe);
    let mut pipe = std::fs::File::options().read(true).write(true).open(folder.path("pipe")).unwrap();
    let writing = folder.start("gigalife random 8000x8000 -o pipe");
    std::io::Read::read_exact(&mut pipe, &mut [0; 10_000]).unwrap();
    writing.stop(Signal::INT).assert_failed(130, "interrupted");
}

/// Repeats one command until it succeeds, and stops each attempt at a random moment. `GIGALIFE_KILLS` says
/// how many stops to make at least.
fn survives_signals(edges: &str, board: &str, flags: &str) {
    let wanted: u32 = std::env::var("GIGALIFE_KILLS").map_or(8, |kills| kills.parse().unwrap());
    let (size, goal) = if edges == "infinite" { ("400x400", 1500) } else { ("8003x3000", 150) };
    let folder = Folder::new();
    let start = format!("gigalife random {size} --edges {edges} -o a.pbm");
    let command = format!("gigalife run a.pbm --until {goal} --stats s.csv --depth 20 {flags}");
    folder.run(&format!("{start}; gigalife run a.pbm -g {goal} --stats expected.csv -o expected.pbm"));
    let began = Instant::now();
    folder.run(&command);
    let (whole_time, mut stops, mut random) = (began.elapsed(), 0, 0x2545_f491_4f6c_dd1du64);

    while stops < wanted {
        folder.run(&format!("rm -f b.pbm s.csv; {start}"));
        for attempt in 0.. {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let running = folder.start(&command);
            // Later attempts get longer, so that the run ends on a busy machine too.
            thread::sleep(
                whole_time.mul_f64((random >> 54) as f64 / 1024.0 * (0.3 + 0.03 * f64::from(attempt))),
            );
            let signals: &[_] =
                [&[Signal::KILL][..], &[Signal::TERM], &[Signal::KILL], &[Signal::INT, Signal::TERM]]
                    [(random >> 40) as usize % 4];
            signals.iter().for_each(|&signal| running.signal(signal));
            let ended = running.wait();
            match ended.status {
                // Wine ends a program with 0 if it is not listening yet.
                Some(0) if cfg!(windows) && ended.stdout.is_empty() => stops += 1,
                Some(0) => break,
                None | Some(130 | 143) => stops += 1,
                _ => panic!("{ended:?}"),
            }
        }
        folder.assert_same(board, "expected.pbm");
        folder.assert_same("s.csv", "expected.csv");
        assert_eq!(folder.names().replace("b.pbm ", ""), "a.pbm expected.csv expected.pbm s.csv");
    }
}

#[test]
fn in_place_survives_signals() {
    ["dead", "torus"].iter().for_each(|edges| survives_signals(edges, "a.pbm", "--in-place --memory 18M"));
}

#[test]
fn checkpoints_survive_signals() {
    for (edges, memory) in [("dead", "1G"), ("torus", "18M"), ("infinite", "1G")] {
        survives_signals(
            edges,
            "b.pbm",
            &format!("-o b.pbm --checkpoint-every 30ms --resume --memory {memory}"),
        );
    }
}
