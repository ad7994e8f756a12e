//! Results with their coins, results of one winner, several checks, and counts by groups.

use std::collections::BTreeMap;

use super::{
    answers::{close_games, column_of},
    *,
};

#[test]
fn the_coins_of_one_winner_keep_their_indexes_wherever_a_text_is_cut_and_on_ranks() {
    let (folder, mut games) = (tempdir().unwrap(), games(true));
    games.extend([vec![], vec![i64::MIN, 9_999, 10_000, -9_999, -10_000, 0, i64::MAX]]);
    let job = job_on(&folder, "games", text(&games, |_, game| format!("{{\"row\":{game:?}}}\n")));
    for only in [None, Some(Winner::First), Some(Winner::Second), Some(Winner::Draw)] {
        let rows = text(&games, |index, game| {
            let Outcome { winner, first_total, second_total } = play(game);
            let row = format!(
                "{index}\t{winner}\t{first_total}\t{second_total}\t{}\t{game:?}\t{game:?}\n",
                game.len()
            );
            if only.is_none_or(|only| only == winner) { row } else { String::new() }
        });
        let to = Some(OutputFormat::Tsv);
        let job = Solve { only, to, with_coins: true, keep: vec!["row".into()], ..job.clone() };
        let seen = run(&job);
        assert_eq!(seen.result.as_ref().map(arrays_and_invalid), Ok((2002, 0)));
        assert!(
            seen.output
                == Some(format!("index\twinner\tfirst_total\tsecond_total\tlength\tcoins\trow\n{rows}"))
        );
        assert!(run_on_ranks(&job, 3) == seen);
    }
}

#[test]
#[cfg(feature = "parquet")]
fn coins_pass_through_every_format_unchanged() {
    let (folder, games) = (tempdir().unwrap(), &games(true)[..200]);
    let small = Resources { memory_bytes: 26 << 20, ..Resources::default() };
    // A long game gets its decimal places late.
    let coin =
        |(place, coin): (usize, &i64)| format!("{coin}{}", if place % 11_000 == 3 { ".25" } else { "" });
    let decimals = text(games, |_, game| Vec::from_iter(game.iter().enumerate().map(coin)).join(" ") + "\n");
    for (content, decimals) in [(text(games, |_, game| joined(game, " ") + "\n"), None), (decimals, Some(2))]
    {
        let job = Solve { with_coins: true, method: Method::Parity, ..job_on(&folder, "games", content) };
        let expected = run(&job).output;
        let output_of = |job: Solve| seen(&job, attempt(&job, small.clone())).output;
        let mut step = job.clone();
        for name in ["a.parquet", "b.parquet", "c.jsonl", "d.csv", "e.parquet", "f.csv"] {
            step.output = folder.path().join(name);
            step.decimals = decimals.filter(|_| name.ends_with("parquet"));
            attempt(&step, small.clone()).0.unwrap();
            step = Solve { keep: vec!["coins".into()], ..Solve::new([&step.output], "-") };
            assert!(output_of(Solve { inputs: step.inputs.clone(), ..job.clone() }) == expected, "{name}");
        }
    }
}

#[test]
fn results_of_one_winner_are_written_once_by_a_job_that_starts_again() {
    let folder = tempdir().unwrap();
    let sorted = joined(&(100_000..520_000).collect::<Vec<_>>(), " ");
    let text = format!("{}{sorted}\n5 5\n", "1 2\n1 3 1\n4 4\n".repeat(30_000));
    let job = Solve { only: Some(Winner::Draw), ..job_on(&folder, "late", text) };
    let resources = Resources { memory_bytes: 21_750_000, threads: 4, ..Resources::default() };
    let indexes = column_of(&seen(&job, attempt(&job, resources)).output.unwrap(), "index");
    assert!(indexes.into_iter().eq((2..90_000).step_by(3).chain([90_001]).map(|index| index.to_string())));
}

/// The best moves of `game`, and the same with the other end first.
fn best_and_changed_moves(game: &[i64]) -> [String; 2] {
    let best = Mutex::new(String::new());
    let take = |_, games: &[Game]| *best.lock().unwrap() = String::from_utf8(games[0].moves.clone()).unwrap();
    let resources = Resources { threads: 1, ..Resources::default() };
    play_each(
        &Games { moves: true, ..Games::new(1) },
        |_, row| row.extend_from_slice(game),
        take,
        &resources,
    )
    .unwrap();
    let best = best.into_inner().unwrap();
    let changed = format!("{}{}", if best.starts_with('L') { 'R' } else { 'L' }, &best[1..]);
    [best, changed]
}

fn are_best(mut game: &[i64], moves: &str) -> bool {
    moves.bytes().all(|letter| {
        let before = play(game).second_total;
        _ = if letter == b'L' { game.split_off_first() } else { game.split_off_last() };
        play(game).first_total == before
    })
}

#[test]
fn several_checks_are_counted_by_groups_on_any_threads_and_ranks() {
    let (folder, mut games) = (tempdir().unwrap(), close_games(false));
    games.truncate(900);
    games[450] = (0..4500).map(|place| (split_mix(1, place) % 9) as i64).collect();
    let moves: Vec<_> = games.iter().map(|game| best_and_changed_moves(game)).collect();
    let guess = |index: usize| ["first", "Second.", "second"][index % 3];
    let rows = text(&games, |index, game| {
        let [best, changed] = &moves[index];
        format!("{best},\"{game:?}\",{},{changed},{}\n", guess(index), index % 300)
    });
    let checks =
        [(CheckedResult::Moves, "best"), (CheckedResult::Winner, "guess"), (CheckedResult::Moves, "changed")];
    let checks = checks.map(|(result, column)| Check::new(result, column)).into();
    let job = Solve { checks, ..job_on(&folder, "games", format!("best,row,guess,changed,kind\n{rows}")) };
    let truths = |index: usize| {
        [
            true,
            guess(index) == play(&games[index]).winner.to_string(),
            are_best(&games[index], &moves[index][1]),
        ]
    };
    let truths: Vec<_> = (0..games.len()).map(truths).collect();
    let output = run(&job).output.unwrap();
    for (check, name) in
        ["correct_moves_best", "correct_winner", "correct_moves_changed"].into_iter().enumerate()
    {
        assert!(
            column_of(&output, name).into_iter().eq(truths.iter().map(|own| own[check].to_string())),
            "{name}"
        );
    }
    for by in [GroupBy::Length, GroupBy::Column("kind".into())] {
        let mut expected = BTreeMap::<usize, [u64; 5]>::new();
        for (index, &[best, guess, changed]) in truths.iter().enumerate() {
            let counts = expected
                .entry(if by == GroupBy::Length { games[index].len() } else { index % 300 })
                .or_default();
            for (count, is_one) in counts.iter_mut().zip([true, best, guess, changed, index % 3 == 1]) {
                *count += u64::from(is_one);
            }
        }
        let job = Solve { by: Some(by), summary_only: true, ..job.clone() };
        let alone = solve_and_count(&job, &Resources { threads: 1, ..Resources::default() }).unwrap();
        let found = alone.groups.iter().map(|Group { value, counts: Counts { summary, checks } }| {
            let (GroupValue::Json(value) | GroupValue::Text(value)) = value else {
                panic!("no value is missing")
            };
            let [best, guess, changed] = [0, 1, 2].map(|check| checks[check].correct);
            (value.parse().unwrap(), [summary.arrays, best, guess, changed, checks[1].unreadable])
        });
        assert!(found.eq(expected));
        let small = Resources { memory_bytes: 19 << 20, threads: 3, ..Resources::default() };
        assert!(solve_and_count(&job, &small).unwrap() == alone);
        let on_rank =
            |link| solve_and_count(&job, &Resources { link: Some(link), ..Resources::default() }).unwrap();
        assert!(on_threads(3, on_rank).iter().all(|shared| *shared == alone));
    }
}

#[test]
fn groups_past_the_budget_are_refused_with_a_size_that_does() {
    let folder = tempdir().unwrap();
    let rows: String = (0..30_000).map(|row| format!("[1],k{row}\n")).collect();
    let job = job_on(&folder, "games", format!("coins,key\n{rows}"));
    let job = Solve { by: Some(GroupBy::Column("key".into())), summary_only: true, ..job };
    let with = |mebibytes: u64| {
        solve_and_count(&job, &Resources { memory_bytes: mebibytes << 20, ..Resources::default() })
    };
    let refusal = with(18).unwrap_err().to_string();
    assert!(refusal.contains("different values"), "{refusal}");
    let advised = refusal.rsplit("memory_bytes` = ").next().unwrap().split(' ').next().unwrap();
    assert_eq!(with(advised.parse().unwrap()).unwrap().groups.len(), 30_000);
}

#[test]
fn games_in_memory_are_graded() {
    let job = Games { checks: vec![CheckedResult::Moves, CheckedResult::FirstMove], ..Games::new(3) };
    let read = |index: usize, row: &mut Row| {
        row.extend([1, 2]);
        row.set_label(0, ["RL", "LL", "up"][index]);
        if index == 0 {
            row.set_label(1, "right");
        }
    };
    let found = Mutex::new(BTreeMap::new());
    let take = |first, games: &[Game]| {
        found.lock().unwrap().extend((first..).zip(games.iter().map(|game| game.verdicts.clone())));
    };
    let reports = Arc::new(Reports::default());
    play_each(&job, read, take, &Resources { monitor: Some(reports.clone()), ..Resources::default() })
        .unwrap();
    let expected = [[Verdict::Right; 2], [Verdict::Wrong, Verdict::Unreadable], [Verdict::Unreadable; 2]];
    assert!(found.into_inner().unwrap().into_values().eq(expected));
    let warning = "3 labels cannot be read, and count as wrong; the first: row 1 (counted from 0): there is no label for first_move";
    assert_eq!(*reports.0.lock().unwrap(), [warning]);
}
