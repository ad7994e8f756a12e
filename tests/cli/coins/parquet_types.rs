//! The nested and logical types of Parquet, as coins and as kept columns.

use parquet::{
    data_type::{ByteArrayType, FixedLenByteArrayType, Int32Type, Int64Type},
    file::properties::WriterProperties,
};

use super::{
    parquet_files::{self, RowGroup},
    solve,
};

pub fn file(fields: &str, fill: impl Fn(&mut RowGroup)) -> Vec<u8> {
    parquet_files::file(fields, WriterProperties::default(), 1, fill)
}

/// Writes the next column as one list without nulls, in which only the list itself has a level.
fn list(group: &mut RowGroup, items: &[i64]) {
    let repeated: Vec<_> = (0..items.len()).map(|index| i16::from(index > 0)).collect();
    group.nested::<Int64Type>(items, Some(&vec![1; items.len()]), Some(&repeated));
}

#[test]
fn the_members_of_a_list_of_structs_go_by_their_names() {
    let members = "required int64 value; required int64 weight;";
    for fields in [
        format!(
            "required group coins (LIST) {{ repeated group list {{ required group element {{ {members} }} }} }}"
        ),
        format!("required group coins (LIST) {{ repeated group element {{ {members} }} }}"),
        format!("repeated group coins {{ {members} }}"),
    ] {
        let file = file(&fields, |group| {
            list(group, &[1, 20, 4]);
            list(group, &[3, 2, 2]);
        });
        solve("", file.clone())
            .assert_first_error(1, "lists in \"coins.value\", \"coins.weight\"; say which");
        assert_eq!(solve("--column coins.value", file.clone()).rows(), "second,5,20");
        assert_eq!(solve("--exclude coins.value", file).rows(), "first,5,2");
    }
}

#[test]
fn lists_of_old_writers_go_by_their_names() {
    for (inside, name) in [
        ("repeated int64 array;", "game.coins"),
        ("repeated group bag { required int64 array_element; }", "game.coins"),
        ("repeated group array { required int64 value; }", "game.coins.value"),
        ("repeated group coins_tuple { required int64 value; }", "game.coins.value"),
    ] {
        let fields = format!("required group game {{ required group coins (LIST) {{ {inside} }} }}");
        let file = file(&fields, |group| list(group, &[1, 20, 4]));
        assert_eq!(solve(&format!("--column {name}"), file).rows(), "second,5,20");
    }
}

#[test]
fn the_values_of_vectors_are_coins_only_if_all_are_dense() {
    let fields =
        "required group features { required int32 type; repeated int64 indices; repeated int64 values; }";
    let sparse = file(fields, |group| {
        group.flat::<Int32Type>(&[0]);
        list(group, &[1, 3]);
        list(group, &[4, 7]);
    });
    let dense = file(fields, |group| {
        group.flat::<Int32Type>(&[1]);
        group.nested::<Int64Type>(&[], Some(&[0]), Some(&[0]));
        list(group, &[4, 7]);
    });
    for flags in ["", "--column features.values", "--exclude features.indices"] {
        solve(flags, sparse.clone())
            .assert_first_error(1, "\"features.values\" holds the values of sparse vectors");
        assert_eq!(solve(flags, dense.clone()).rows(), "first,7,4");
    }
    solve("--column values", r#"{"size":5,"indices":[1,3],"values":[4,7]}"#).assert_first_error(1, "sparse");
}

/// What is copied of a column `kept` of this type.
fn kept(declaration: &str, fill: impl Fn(&mut RowGroup)) -> String {
    let file = file(&format!("required int64 c0; required {declaration};"), |group| {
        group.flat::<Int64Type>(&[1]);
        fill(group);
    });
    let ran = solve("--keep kept", file);
    ran.rows().strip_prefix("first,1,0,").unwrap_or_else(|| panic!("{ran:?}")).to_owned()
}

#[test]
fn kept_integers_are_what_their_type_says() {
    for (annotation, value, expected) in [
        ("TIME_MILLIS", 3_723_004, "01:02:03.004"),
        ("TIME(MILLIS,false)", 3_723_004, "01:02:03.004"),
        ("DATE", -1, "1969-12-31"),
        ("INT_8", -1, "-1"),
        ("UINT_16", 65_535, "65535"),
        ("UINT_32", -1, "4294967295"),
        ("INTEGER(32,false)", -1, "4294967295"),
        ("DECIMAL(5,2)", -150, "-1.5"),
    ] {
        assert_eq!(
            kept(&format!("int32 kept ({annotation})"), |group| group.flat::<Int32Type>(&[value])),
            expected
        );
    }
    for (annotation, value, expected) in [
        ("TIME_MICROS", 3_723_000_004, "01:02:03.000004"),
        ("TIME(NANOS,false)", 4, "00:00:00.000000004"),
        ("TIMESTAMP_MILLIS", 4, "1970-01-01T00:00:00.004Z"),
        ("TIMESTAMP_MICROS", 4, "1970-01-01T00:00:00.000004Z"),
        ("TIMESTAMP(MICROS,false)", 4, "1970-01-01T00:00:00.000004"),
        ("UINT_64", -1, "18446744073709551615"),
    ] {
        assert_eq!(
            kept(&format!("int64 kept ({annotation})"), |group| group.flat::<Int64Type>(&[value])),
            expected
        );
    }
}

#[test]
fn kept_bytes_are_what_their_type_says() {
    let sixteen: Vec<u8> = (0..16).collect();
    for (annotation, bytes, expected) in [
        ("(UUID)", sixteen.clone(), "00010203-0405-0607-0809-0a0b0c0d0e0f"),
        ("", sixteen, "000102030405060708090a0b0c0d0e0f"),
        ("(INTERVAL)", [14, 2, 3004].map(u32::to_le_bytes).concat(), "P14M2DT3.004S"),
    ] {
        let declaration = format!("fixed_len_byte_array({}) kept {annotation}", bytes.len());
        assert_eq!(
            kept(&declaration, |group| group.flat::<FixedLenByteArrayType>(&[bytes.clone().into()])),
            expected
        );
    }
    for (annotation, expected) in
        [("STRING", "ab"), ("ENUM", "ab"), ("JSON", "ab"), ("BSON", "6162"), ("GEOMETRY", "6162")]
    {
        let declaration = format!("binary kept ({annotation})");
        assert_eq!(kept(&declaration, |group| group.flat::<ByteArrayType>(&["ab".into()])), expected);
    }
}

/// After one coin, the file has a `bool8`, a duration in seconds and a period of pandas.
#[test]
fn what_is_only_stored_as_an_integer_is_no_coin() {
    let with = |flags: &str| solve(&format!("../from_pyarrow/stored-as-integers.parquet {flags}"), "");
    for (others, column) in [("c2,c3", "c1"), ("c1,c3", "c2"), ("c1,c2", "c3")] {
        with(&format!("--exclude {others}")).assert_first_error(1, &format!("\"{column}\" holds no coins"));
    }
    assert_eq!(with("--keep c1,c2,c3").rows(), "first,5,0,true,90,648");
    let header = "{'descr': '|b1', 'fortran_order': False, 'shape': (1,), }\n";
    let npy = [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes(), &[1]].concat();
    solve("", npy).assert_first_error(1, "holds booleans");
}

/// Spark saves a CSV file in this way unless it is told to infer types.
#[test]
fn columns_that_are_all_text_may_have_a_coin_each() {
    let of_texts = |names: [&str; 3]| {
        file(&names.map(|name| format!("required binary {name} (STRING);")).concat(), |group| {
            for cell in ["1", "20", "4"] {
                group.flat::<ByteArrayType>(&[cell.into()]);
            }
        })
    };
    assert_eq!(solve("", of_texts(["a", "b", "c"])).rows(), "second,5,20");
    assert_eq!(solve("--all-columns", of_texts(["left", "middle", "right"])).rows(), "second,5,20");
    solve("", of_texts(["c0", "c1", "label"])).assert_first_error(1, "leaves out \"label\"");
}

#[test]
fn cells_of_text_are_read_as_in_a_text_file() {
    let of_texts = |fields: &str, cells: [&str; 2]| {
        file(fields, |group| cells.into_iter().for_each(|cell| group.flat::<ByteArrayType>(&[cell.into()])))
    };
    let coins = |first| of_texts("required binary c0 (STRING); required binary c1 (STRING);", [first, "870"]);
    solve("", coins("1,400")).assert_first_error(1, "--thousands");
    assert_eq!(solve("--thousands ,", coins("1,400")).rows(), "first,1400,870");
    assert_eq!(solve("--thousands .", coins("1.400")).rows(), "first,1400,870");
    for list in ["piles = [8,15]", "8 15", "8|15"] {
        let file = of_texts("required binary id (STRING); required binary input (STRING);", ["x", list]);
        assert_eq!(solve("", file).rows(), "x,first,15,8", "{list}");
    }
}

#[test]
fn a_tensor_is_a_game_only_if_it_has_one_dimension() {
    let with = |column: &str| solve(&format!("../from_pyarrow/tensors.parquet --column {column}"), "");
    assert_eq!(with("flat").rows(), "second,5,20");
    with("square").assert_first_error(1, "\"square\" holds tensors of several dimensions");
}

#[test]
fn columns_of_whole_coins_may_differ_in_width_and_have_fields_between_them() {
    let fields = "required int32 c1; required int64 id; optional int64 c2; required int64 c0;";
    let with_last_coins = |coins: &[i64], defined: &[i16]| {
        file(fields, |group| {
            group.flat::<Int32Type>(&[20, 2, -70_000]);
            group.flat::<Int64Type>(&[7, 8, 9]);
            group.nested::<Int64Type>(coins, Some(defined), None);
            group.flat::<Int64Type>(&[1, 3, 1 << 40]);
        })
    };
    let text =
        |last_coin: &str| format!("id,c0,c1,c2\n7,1,20,4\n8,3,2,{last_coin}\n9,{},-70000,5\n", 1i64 << 40);
    assert_eq!(
        solve("--moves", with_last_coins(&[4, 2, 5], &[1, 1, 1])).rows(),
        solve("--moves", text("2")).rows()
    );
    assert_eq!(
        solve("--moves", with_last_coins(&[4, 5], &[1, 0, 1])).rows(),
        solve("--moves", text("")).rows()
    );
}
