//! Peak resident memory of whole processes on a 1 GiB board, against `--memory 64M`. It needs GNU time,
//! and 5 GiB in the temporary folder. It fails if a command passes the bound.

use std::{fs, process::Command};

const BOUND_KIB: u64 = 64 << 10;

fn main() {
    let folder = tempfile::tempdir().unwrap();
    for line in [
        "gigalife random 65536x131072 --edges dead -o a.pbm",
        "gigalife run a.pbm -g 256 -o b.pbm --io map",
        "gigalife run a.pbm -g 256 -o b.pbm --io stream",
        "cat a.pbm | gigalife run - -g 64 -o - > b.pbm",
        "cat a.pbm | gigalife run - -g 64 -o b.pbm --edges torus --depth 32",
        "gigalife run a.pbm -g 64 -o b.pbm -j 64 --stats s.csv",
        "gigalife run a.pbm -g 64 -o b.pbm --depth 32 --checkpoint-every 1s",
        "gigalife run b.pbm -g 256 --in-place",
        "gigalife convert b.pbm b.pbm.zst",
        "gigalife render b.pbm -o b.png",
    ] {
        let script =
            format!("gigalife() {{ env time -f '%M %e' -o used \"$PROGRAM\" \"$@\" --memory 64M; }}; {line}");
        let mut command = Command::new("sh");
        let ended = command
            .args(["-c", &script])
            .env("PROGRAM", env!("CARGO_BIN_EXE_gigalife"))
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(ended.status.success(), "{line}: {}", String::from_utf8_lossy(&ended.stderr));
        let used = fs::read_to_string(folder.path().join("used")).unwrap();
        let (kibibytes, seconds) = used.trim().split_once(' ').unwrap();
        let kibibytes: u64 = kibibytes.parse().unwrap();
        println!("{:5.1} MiB {seconds:>6} s  {line}", kibibytes as f64 / 1024.0);
        assert!(kibibytes <= BOUND_KIB);
    }
}
