//! The LZW code in which a GIF holds its pixels: a byte with the bits of a symbol, and then the codes.
//!
//! To encode is nearly all the time of a GIF. The `gif` crate's encoder takes several times as long as this one on frames of
//! two or three colours, where a string here is found with one load.

use std::io;

use weezl::{BitOrder, decode::Decoder};

const CODE_BITS: u32 = 12;
const CODES: u32 = 1 << CODE_BITS;
/// There is a slot for each code with each of the first four symbols. Strings that end in other symbols are scattered.
const SLOTS: usize = 4 << CODE_BITS;

/// The strings that have codes. Each is a shorter string's code and one more symbol.
struct Dictionary {
    /// A slot is 0, or has the symbol, the shorter code and the string's own code, from the high bits down.
    slots: Box<[u32; SLOTS]>,
    next_code: u32,
}

impl Dictionary {
    /// The code of the string, or else the free slot where it belongs.
    #[inline]
    fn find(&self, shorter: u32, symbol: u8) -> Result<u32, usize> {
        let symbol = u32::from(symbol);
        let mut index = ((shorter << 2) ^ symbol ^ ((symbol >> 2) * 0x9e37)) as usize % SLOTS;
        loop {
            match self.slots[index] {
                0 => return Err(index),
                slot if slot >> CODE_BITS == symbol << CODE_BITS | shorter => return Ok(slot % CODES),
                _ => index = (index + 1) % SLOTS,
            }
        }
    }

    fn add(&mut self, index: usize, shorter: u32, symbol: u8) {
        self.slots[index] = (u32::from(symbol) << CODE_BITS | shorter) << CODE_BITS | self.next_code;
        self.next_code += 1;
    }

    /// A code takes as many bits as the latest one has.
    fn code_bits(&self) -> u32 {
        (self.next_code - 1).ilog2() + 1
    }
}

/// Bytes that are filled from the low bit up.
struct Bits {
    bytes: Vec<u8>,
    waiting: u32,
    waiting_bits: u32,
}

impl Bits {
    fn put(&mut self, code: u32, bits: u32) {
        self.waiting |= code << self.waiting_bits;
        self.waiting_bits += bits;
        while self.waiting_bits >= 8 {
            self.bytes.push(self.waiting as u8);
            self.waiting >>= 8;
            self.waiting_bits -= 8;
        }
    }
}

/// There is at least one symbol.
pub(super) fn encode(symbols: &[u8]) -> Vec<u8> {
    // The format allows no fewer than two bits.
    let symbol_bits = symbols.iter().fold(0b11, |all, symbol| all | symbol).ilog2() + 1;
    let (clear_code, end_code) = (1 << symbol_bits, (1 << symbol_bits) + 1);
    let mut dictionary = Dictionary { slots: bytemuck::zeroed_box(), next_code: end_code + 1 };
    let mut bits = Bits { bytes: vec![symbol_bits as u8], waiting: 0, waiting_bits: 0 };
    bits.put(clear_code, dictionary.code_bits());
    let mut string = u32::from(symbols[0]);
    for &symbol in &symbols[1..] {
        string = dictionary.find(string, symbol).unwrap_or_else(|free_slot| {
            bits.put(string, dictionary.code_bits());
            if dictionary.next_code < CODES {
                dictionary.add(free_slot, string, symbol);
            } else {
                bits.put(clear_code, CODE_BITS);
                dictionary.slots.fill(0);
                dictionary.next_code = end_code + 1;
            }
            symbol.into()
        });
    }
    bits.put(string, dictionary.code_bits());
    // A decoder counts a new string for the last code too.
    dictionary.next_code = CODES.min(dictionary.next_code + 1);
    bits.put(end_code, dictionary.code_bits());
    // This fills the last byte.
    bits.put(0, 7);
    bits.bytes
}

/// Fills `symbols`, and fails if the code holds more.
pub(super) fn decode(code: &[u8], symbols: &mut [u8]) -> io::Result<()> {
    let [symbol_bits @ 2..=8, code @ ..] = code else { return Err(io::ErrorKind::InvalidData.into()) };
    Decoder::new(BitOrder::Lsb, *symbol_bits).into_stream(symbols).decode_all(code).status
}

#[test]
fn another_decoder_reads_the_code_wherever_it_ends() {
    use crate::runtime::splitmix::split_mix;

    for (alphabet, run_len, long_len) in
        [(1, 1, 9_000_000), (3, 1, 60_000), (4, 9, 300_000), (5, 2, 60_000), (256, 1, 20_000)]
    {
        let all: Vec<u8> =
            (0..long_len).map(|index| (split_mix(alphabet, index / run_len) % alphabet) as u8).collect();
        // Random bytes fill the dictionary after about 3,950.
        for len in (1..300).chain((3900..4020).filter(|_| alphabet == 256)).chain([all.len()]) {
            let mut decoded = vec![0xaa; len];
            decode(&encode(&all[..len]), &mut decoded).unwrap();
            assert!(decoded == all[..len], "{len} symbols of {alphabet}");
        }
    }
}
