//! Blocks on any threads, against the libraries' own plain streams.

use std::{fs, process::Command};

use super::{blocks::BLOCK_BYTES, *};
use crate::runtime::{io::Output, splitmix::split_mix};

const NAMES: [&str; 2] = ["a.gz", "a.zst"];

/// Stretches of noise, of zeros and of text take turns. The first is `kind`.
fn sample(len: usize, kind: usize) -> Vec<u8> {
    let byte = |at: usize| match (kind + at / 300_001) % 3 {
        0 => split_mix(1, at as u64) as u8,
        1 => 0,
        _ => (at * at % 253) as u8,
    };
    (0..len).map(byte).collect()
}

/// The file that `bytes` become, if they come in parts of `part_bytes`.
fn written(name: &str, bytes: &[u8], part_bytes: usize, cx: &Context) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let mut output = Output::create(&path, cx)?;
    for part in bytes.chunks(part_bytes) {
        output.put(part)?;
        output.flush().unwrap();
    }
    output.commit()?;
    Ok(fs::read(path).unwrap())
}

/// What can be read of a file, and the error that ends it.
fn read(stored: &[u8], cx: &Context) -> (Vec<u8>, Option<String>) {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(stored).unwrap();
    let mut bytes = vec![];
    let result = Input::open(file.path(), cx)
        .and_then(|mut input| input.read_to_end(&mut bytes).map_err(|cause| input.error(cause)));
    (bytes, result.err().map(|error| error.to_string().replace(file.path().to_str().unwrap(), "it")))
}

/// For gzip this reads only the first member.
fn plainly_decoded(name: &str, stored: &[u8]) -> Vec<u8> {
    if name.ends_with(".zst") {
        return ::zstd::decode_all(stored).unwrap();
    }
    let mut bytes = vec![];
    flate2::read::GzDecoder::new(stored).read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn the_bytes_depend_on_neither_threads_nor_memory_nor_the_parts() {
    let lens = [0, 1, BLOCK_BYTES - 1, BLOCK_BYTES, BLOCK_BYTES + 1, 6 * BLOCK_BYTES, 11 * BLOCK_BYTES + 77];
    let alone = &Context::for_test(1, 2 << 20);
    for (name, len) in NAMES.into_iter().flat_map(|name| lens.map(|len| (name, len))) {
        let bytes = sample(len, len);
        let stored = written(name, &bytes, usize::MAX, alone).unwrap();
        assert!(plainly_decoded(name, &stored) == bytes, "{name} of {len}");
        assert!(read(&stored, alone) == (bytes.clone(), None), "{name} of {len}");
        for (threads, memory_bytes, part_bytes) in [(2, 12 << 20, 1001), (5, 1 << 30, BLOCK_BYTES)] {
            let cx = &Context::for_test(threads, memory_bytes);
            assert!(written(name, &bytes, part_bytes, cx).unwrap() == stored, "{name} of {len}");
            assert!(read(&stored, cx) == (bytes.clone(), None), "{name} of {len}");
            assert_eq!(cx.memory.leased_bytes(), 0);
        }
    }
}

#[test]
fn every_level_takes_noise_and_a_higher_one_packs_better() {
    let noise = sample(BLOCK_BYTES, 0);
    let text: Vec<u8> = (0..4000u64).flat_map(|n| format!("{n},{}\n", n * n % 977).into_bytes()).collect();
    for (name, most) in NAMES.into_iter().zip([9, 22]) {
        let at_level = |level, bytes: &[u8]| {
            let mut cx = Context::for_test(1, 16 << 20);
            cx.compression_level = Some(level);
            written(name, bytes, usize::MAX, &cx)
        };
        for level in 1..=9 {
            let stored = at_level(level, &noise).unwrap();
            assert!(read(&stored, &Context::for_test(1, 2 << 20)) == (noise.clone(), None), "{name} {level}");
        }
        assert!(at_level(most, &text).unwrap().len() < at_level(1, &text).unwrap().len());
        for level in [0, most + 1] {
            let refusal = at_level(level, &text).unwrap_err().to_string();
            assert!(refusal.contains(&format!("has the levels 1 to {most}")), "{refusal}");
        }
    }
}

#[test]
fn our_files_and_others_follow_each_other() {
    let (cx, bytes) = (&Context::for_test(3, 64 << 20), sample(7 * BLOCK_BYTES, 1));
    let mut gzip = flate2::write::GzEncoder::new(vec![], flate2::Compression::fast());
    gzip.write_all(b"other").unwrap();
    for (name, other) in NAMES.into_iter().zip([gzip.finish(), ::zstd::encode_all(&b"other"[..], 1)]) {
        let (own, other) = (written(name, &bytes, usize::MAX, cx).unwrap(), other.unwrap());
        let expected = [&bytes, &bytes, &b"other"[..], &bytes].concat();
        assert!(read(&[&own[..], &own, &other, &own].concat(), cx) == (expected, None));
    }
}

#[test]
fn a_cut_or_a_flipped_bit_fails_alike_on_any_threads() {
    let contexts = [1, 3].map(|threads| Context::for_test(threads, 64 << 20));
    let bytes = sample(8 * BLOCK_BYTES + 5, 1);
    for name in NAMES {
        let stored = written(name, &bytes, usize::MAX, &contexts[0]).unwrap();
        let end = stored.len();
        let anywhere = (0..6).map(|trial| 17 + split_mix(2, trial) as usize % (end - 17));
        for at in anywhere.chain([17, 23, end - 10, end - 5, end - 1]) {
            let mut flipped = stored.clone();
            flipped[at] ^= 1;
            for damaged in [&stored[..at], &flipped] {
                let [alone, shared] = contexts.each_ref().map(|cx| read(damaged, cx));
                assert!(alone == shared, "{name} at {at}");
                match alone {
                    (_, Some(error)) => assert!(error.contains("is cut short or damaged"), "{error}"),
                    // Some bits mean nothing.
                    (read, None) => assert!(damaged.len() == end && read == bytes, "{name} at {at}"),
                }
            }
        }
    }
}

#[test]
fn a_zstd_window_past_the_budget_is_refused() {
    let mut encoder = ::zstd::Encoder::new(vec![], 1).unwrap();
    encoder.window_log(27).unwrap();
    encoder.write_all(b"1 2 3").unwrap();
    encoder.flush().unwrap();
    let stored = encoder.finish().unwrap();
    let refusal = read(&stored, &Context::for_test(1, 16 << 20)).1.unwrap();
    assert!(refusal.contains("zstd window") && refusal.contains("memory_bytes"), "{refusal}");
    assert_eq!(read(&stored, &Context::for_test(1, 200 << 20)), (b"1 2 3".to_vec(), None));
}

#[test]
#[ignore = "needs gzip and zstd"]
fn the_tools_read_our_files() {
    let folder = tempfile::tempdir().unwrap();
    for (name, tool) in NAMES.into_iter().zip(["gzip", "zstd"]) {
        for len in [0, 100, 9 * BLOCK_BYTES + 1] {
            let (path, bytes) = (folder.path().join(name), sample(len, 0));
            fs::write(&path, written(name, &bytes, usize::MAX, &Context::for_test(2, 64 << 20)).unwrap())
                .unwrap();
            let ended = Command::new(tool).arg("-dc").arg(&path).output().unwrap();
            assert!(
                ended.status.success() && ended.stderr.is_empty() && ended.stdout == bytes,
                "{tool} {len}"
            );
        }
    }
}
