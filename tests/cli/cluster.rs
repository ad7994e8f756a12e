//! `--mpi`, under a real launcher. Open MPI listens on every interface, so each launch gets a network
//! namespace of its own, with loopback alone.

use crate::shell::Folder;

#[test]
#[cfg(not(feature = "mpi"))]
fn the_default_build_says_how_to_get_it() {
    for command in ["run --random 5x5", "coins solve"] {
        Folder::new().fails(2, "--features mpi", &format!("gigalife {command} --mpi"));
    }
}

#[cfg(feature = "mpi")]
mod launched {
    use super::*;

    fn mpirun(ranks: usize, command: &str) -> String {
        format!(
            "unshare -rn sh -c 'ip link set lo up && exec timeout 120 mpirun --allow-run-as-root -H localhost:{ranks} -n {ranks} \
             --bind-to none --mca plm isolated --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo \
             --mca mpi_yield_when_idle 1 {command}'"
        )
    }

    #[test]
    #[ignore = "needs mpirun, unshare and ip"]
    fn ranks_write_the_bytes_of_one_process() {
        let folder = Folder::new();
        // Uneven bands, bands thinner than the depth, and more ranks than rows.
        for (ranks, size, flags) in [
            (2, "3001x1001", "--edges dead --memory 34M"),
            (3, "3001x1001", "--rule B36/S23"),
            (5, "200x23", "--depth 16"),
            (5, "200x23", "--depth 16 --edges dead --rule B0/S8"),
            (5, "70x3", "--rule B1/S12"),
            (3, "70x2", "--edges dead"),
        ] {
            folder.run(&format!("gigalife random {size} -o a.pbm"));
            let alone =
                folder.summary(&format!("gigalife run a.pbm -g 70 {flags} -o one.pbm --stats one.csv"));
            let start = if ranks == 3 { format!("--random {size}") } else { "a.pbm".into() };
            let printed = folder.run(&mpirun(
                ranks,
                &format!("gigalife run --mpi {start} -g 70 {flags} -o all.pbm --stats all.csv --json"),
            ));
            let shared: serde_json::Value = serde_json::from_str(&printed).unwrap();
            assert!(
                ["generation", "population", "bounds"].iter().all(|key| shared[key] == alone[key]),
                "{printed}"
            );
            folder.assert_same("one.pbm", "all.pbm");
            folder.assert_same("one.csv", "all.csv");
        }
    }

    #[test]
    #[ignore = "needs mpirun, unshare and ip"]
    fn a_rank_in_a_world_of_its_own_stops() {
        let folder = Folder::new();
        let job = "gigalife run --mpi --random 9x9 -o a.pbm";
        let misled = format!("env -u OMPI_COMM_WORLD_SIZE PMI_SIZE=4 {job}");
        folder.fails(1, "started 4 ranks", &mpirun(1, &misled));
        assert!(!folder.has("a.pbm"));
        folder.run(&mpirun(1, &format!("env SLURM_STEP_NUM_TASKS=4 {job}")));
    }

    #[test]
    #[ignore = "needs mpirun, unshare and ip"]
    fn ranks_solve_coins_as_one_process_does() {
        let folder = Folder::new();
        folder.run("gigalife coins random --arrays 20001 -o a.txt; gigalife coins random --arrays 1003 --length 9 -o b.npy");
        folder.run("gigalife coins random --arrays 3 --seed 1 -o c.txt; gigalife coins random --arrays 50 -o d.txt.gz");
        for (ranks, inputs) in [
            (2, "a.txt"),
            (3, "a.txt --moves"),
            (5, "c.txt"),
            (3, "b.npy"),
            (5, "b.npy"),
            (2, "c.txt d.txt.gz b.npy a.txt"),
        ] {
            folder.run(&format!("gigalife coins solve {inputs} -o one.csv"));
            folder.run(&mpirun(ranks, &format!("gigalife coins solve --mpi {inputs} -o all.csv")));
            folder.assert_same("one.csv", "all.csv");
        }
    }

    #[test]
    #[ignore = "needs mpirun, unshare and ip"]
    fn a_failure_on_any_rank_is_one_error_and_no_output() {
        let folder = Folder::new();
        folder.run("gigalife random 999x999 -o a.pbm; printf x | dd of=a.pbm bs=1 seek=120000 conv=notrunc");
        folder.run("gigalife coins random --arrays 9000 -o a.txt; gigalife coins random --arrays 9 -o a.parquet; echo 1,2O,3 >> a.txt");
        let before = folder.names();
        for (status, words, command) in [
            (1, "checksum", "run a.pbm -o b.pbm"),
            (2, "infinite plane", "run --random 9x9 --edges infinite -o b.pbm"),
            (2, "pipe", "run - -o b.pbm"),
            (2, "stdout", "run --random 9x9 -o -"),
            (2, "rle", "run --random 9x9 -o b.rle"),
            (1, "a.txt:9001", "coins solve a.txt -o b.csv"),
            (2, "Parquet", "coins solve a.parquet -o b.csv"),
        ] {
            let ended = folder.attempt(&mpirun(3, &format!("gigalife {command} --mpi")));
            ended.assert_failed(status, words);
            assert_eq!(
                (ended.stderr.matches("error: ").count(), folder.names()),
                (1, before.clone()),
                "{}",
                ended.stderr
            );
        }
    }

    #[test]
    #[ignore = "needs mpirun, unshare and ip"]
    fn ranks_share_the_runs_of_a_sweep() {
        let folder = Folder::new();
        let sweep = "gigalife sweep --random 16,33x20 --density 0.3,0.5 --seeds 25 --until-settled";
        let means = folder.run(&format!("{sweep} -o one.csv --census one-ash.csv"));
        assert_eq!(folder.run(&mpirun(3, &format!("{sweep} -o all.csv --census all-ash.csv --mpi"))), means);
        folder.assert_same("one.csv", "all.csv");
        folder.assert_same("one-ash.csv", "all-ash.csv");
    }

    #[test]
    #[ignore = "needs mpirun, unshare and ip"]
    fn ranks_share_the_soups_of_a_search() {
        let folder = Folder::new();
        folder.run(&mpirun(3, "gigalife search --time-limit 1s -o all.csv --mpi --json > first.json"));
        let first: serde_json::Value = serde_json::from_str(&folder.text("first.json")).unwrap();
        let search = format!("gigalife search --soups {}", first["soups"].as_u64().unwrap() + 50);
        folder.run(&format!("{}; {search} -o one.csv", mpirun(2, &format!("{search} -o all.csv --mpi"))));
        folder.assert_same("one.csv", "all.csv");
    }

    #[test]
    #[ignore = "needs mpirun, unshare and ip"]
    fn a_killed_rank_loses_nothing() {
        let folder = Folder::new();
        let run = "gigalife run --random 2001x1501 --stats-every 50";
        folder.write("rank", format!("echo $$ > pid$OMPI_COMM_WORLD_RANK; exec {run} --mpi -g 1e15 -o b.pbm --stats b.csv --checkpoint-every 50ms"));
        let running = folder.start(&mpirun(3, "sh rank"));
        folder.wait_until(|folder| folder.has("b.pbm.checkpoint"));
        folder.run("kill -KILL $(cat pid1)");
        assert!(running.wait().status != Some(0) && !folder.has("b.pbm"));

        let goal = folder.summary("gigalife info b.pbm.checkpoint")["generation"].as_u64().unwrap() + 333;
        folder.run(&mpirun(2, &format!("{run} --mpi -g {goal} -o b.pbm --stats b.csv --resume")));
        folder.run(&format!("{run} -g {goal} -o a.pbm --stats a.csv; rm rank pid?"));
        folder.assert_same("a.pbm", "b.pbm");
        folder.assert_same("a.csv", "b.csv");
        assert_eq!(folder.names(), "a.csv a.pbm b.csv b.pbm");
    }
}
