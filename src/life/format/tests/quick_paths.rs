//! The readers that take many cells at a time, against the cells that their text was made from.

use super::*;

fn random_cells(random: &mut Dice, width: i64, height: i64) -> Live {
    (0..height).flat_map(|y| (0..width).map(move |x| (y, x))).filter(|_| random.below(3) == 0).collect()
}

#[test]
fn a_list_of_cells_may_change_its_spelling_and_its_order_at_any_line() {
    let bench = Bench::new(64 << 20);
    for seed in 0..6 {
        let mut random = Dice::new(seed);
        let mut cells: Vec<_> =
            random_cells(&mut random, 300, 200).iter().map(|(y, x)| (y - 90, x - 150)).collect();
        cells.extend([(1 << 62, -1 << 62), (999_999_999_999_999_999, -999_999_999_999_999_999)]);
        for _ in 0..seed {
            let (one, other) = (random.below(cells.len()), random.below(cells.len()));
            cells.swap(one, other);
            cells.push(cells[one]);
        }
        let mut text = String::from(["x,y\n", "y,x\n"][seed as usize % 2]);
        for &(y, x) in &cells {
            let (first, second) = if seed % 2 == 0 { (x, y) } else { (y, x) };
            let gap = random.pick(&[" ", " ", ",", "\t", ", ", ";"]);
            text +=
                &format!("{first}{gap}{second}{}", random.pick(&["\n", "\n", "\n", "\r\n", " \n", "\n\n"]));
        }
        let as_list = flags("from=life106");
        assert!(bench.read(text.as_bytes(), &as_list).unwrap().live() == Live::from_iter(cells), "{seed}");
        assert_eq!(
            bench.read(b"(-1, 2)\n\"(3,4)\",\n", &as_list).unwrap().live(),
            Live::from([(2, -1), (4, 3)])
        );
        let place = format!("in:{}:", text.lines().count() + 1);
        for bad_line in
            ["1 2 3\n", "1 -\n", "1 2x\n", "(1),(2)\n", "1,(2)\n", "(1) 2\n", "1 9999999999999999999\n"]
        {
            let error = bench.read(format!("{text}{bad_line}").as_bytes(), &as_list).unwrap_err().to_string();
            assert!(error.starts_with(&place), "{error}");
        }
    }
}

#[test]
fn a_plain_pbm_may_space_its_digits_in_any_way() {
    let (bench, mut random) = (Bench::new(64 << 20), Dice::new(1));
    let usual_gaps = ["", " "].into_iter();
    for (width, usual_gap) in
        [7, 8, 9, 70, 1001].into_iter().flat_map(|width| usual_gaps.clone().map(move |gap| (width, gap)))
    {
        let cells = random_cells(&mut random, width, 90);
        let mut text = format!("P1\n{width} 90\n");
        for cell in (0..90).flat_map(|y| (0..width).map(move |x| (y, x))) {
            text += if random.below(40) > 0 {
                usual_gap
            } else {
                random.pick(&["", " ", "\n", "  ", "\n# 1 0\n"])
            };
            text.push(if cells.contains(&cell) { '1' } else { '0' });
        }
        assert!(bench.read(text.as_bytes(), &flags("")).unwrap().live() == cells, "{width}");
        let last_zero = text[..text.len() - 40].rfind(&format!("0{usual_gap}0")).unwrap();
        text.replace_range(last_zero..=last_zero, "2");
        assert!(bench.read(text.as_bytes(), &flags("")).is_err(), "{width}");
    }
}

#[test]
fn a_drawing_may_mix_its_live_symbols() {
    let (bench, mut random) = (Bench::new(64 << 20), Dice::new(2));
    for (width, live_symbols) in
        [(63, &['O'][..]), (64, &['*']), (65, &['O']), (777, &['O']), (5003, &['O']), (200, &['O', 'o', '*'])]
    {
        let cells = random_cells(&mut random, width, 150);
        let mut text = String::from("!A drawing\n");
        for y in 0..150 {
            text.extend(
                (0..width).map(|x| if cells.contains(&(y, x)) { random.pick(live_symbols) } else { '.' }),
            );
            text.push('\n');
        }
        assert!(bench.read(text.as_bytes(), &flags("")).unwrap().live() == cells, "{width}");
    }
}
