//! What only Windows has: names that ignore letter case, devices in every folder, and files that others hold open.

use std::{
    fs::{self, File},
    io::Write,
    os::windows::fs::OpenOptionsExt,
    process::{Command, Stdio},
};

use windows_sys::Win32::Storage::FileSystem::FILE_SHARE_READ;

use crate::shell::{self, Folder, PROGRAM, Signal};

#[test]
fn a_name_in_another_spelling_is_the_same_file() {
    let folder = Folder::new();
    folder.write("Ärrays.csv", "3,2,2\n");
    folder.run("mkdir d; ln Ärrays.csv link.csv");
    for output in ["äRRAYS.CSV", "Ärrays.csv.", r"d\..\Ärrays.csv", "link.csv"] {
        folder.refuses(&format!("coins solve Ärrays.csv -o {output}"), 2, "the same file as its input");
    }
    folder.fails(2, "the same file as its input", "gigalife coins solve -o Ärrays.csv < Ärrays.csv");
    assert_eq!(folder.text("Ärrays.csv"), "3,2,2\n");
    folder.refuses("run --random 9 -o new.pbm --stats NEW.PBM", 2, "same file");
    folder.refuses("run --random 9 -g 9 --frames f{}.pbm -o F5.PBM", 2, "generation 5 would replace");
}

#[test]
fn nul_takes_any_output_and_is_an_empty_input() {
    let folder = Folder::new();
    folder.gigalife("run --random 9 -o NUL --stats nul");
    assert_eq!(folder.run("gigalife coins solve NUL"), folder.run("gigalife coins solve - < /dev/null"));
    assert_eq!(folder.names(), "");
}

#[test]
fn an_output_that_cannot_be_replaced_is_refused_before_the_run() {
    let folder = Folder::new();
    let endless = "run --random 99 --rule B357/S1348 -g 1e15 -o a.pbm";
    folder.write("a.pbm", "kept");
    let held = File::options().read(true).share_mode(FILE_SHARE_READ).open(folder.path("a.pbm")).unwrap();
    folder.refuses(endless, 1, "cannot replace a.pbm: another program has it open");
    let mut permissions = held.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    drop(held);
    fs::set_permissions(folder.path("a.pbm"), permissions).unwrap();
    folder.refuses(endless, 1, "cannot replace a.pbm: it is read-only");
    assert_eq!(folder.text("a.pbm"), "kept");
}

#[test]
fn a_silent_pipe_does_not_hold_up_a_stop() {
    let folder = Folder::new();
    let mut command = Command::new(PROGRAM);
    command.args(["run", "-", "-o", "b.pbm"]).current_dir(folder.path(""));
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    pipe.write_all(&[&b"P4\n8000 8000\n"[..], &[0; 100_000]].concat()).unwrap();
    folder.wait_until(|folder| folder.has("b.pbm.partial"));
    shell::send_signal(&child, Signal::INT);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(folder.names(), "");
}
