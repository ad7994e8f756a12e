//! Decimals of more than 128 bits, as text.

/// Arrow's widest decimal has 32 bytes. The limit bounds the time, which grows with the square of the length.
const MOST_BYTES: usize = 256;

/// Spells out a big-endian integer in two's complement, divided by `10^places`, with no zeros at the end of its fraction.
pub(super) fn digits(bytes: &[u8], places: usize) -> Option<Vec<u8>> {
    if bytes.len() > MOST_BYTES {
        return None;
    }
    let is_negative = bytes.first()?.cast_signed() < 0;
    let mut size = bytes.to_vec();
    if is_negative {
        let mut carry = true;
        for byte in size.iter_mut().rev() {
            (*byte, carry) = (!*byte).overflowing_add(carry.into());
        }
    }
    let mut backwards = vec![];
    while backwards.len() <= places || size.iter().any(|&byte| byte != 0) {
        let mut remainder = 0;
        for byte in &mut size {
            let part = remainder << 8 | u16::from(*byte);
            *byte = (part / 10) as u8;
            remainder = part % 10;
        }
        backwards.push(b'0' + remainder as u8);
    }
    let zeros = backwards[..places].iter().take_while(|&&digit| digit == b'0').count();
    if zeros < places {
        backwards.insert(places, b'.');
    }
    backwards.extend(is_negative.then_some(b'-'));
    Some(backwards[zeros..].iter().rev().copied().collect())
}

#[test]
fn digits_agree_with_those_of_narrow_numbers() {
    for (units, places, text) in
        [(0, 2, "0"), (-1, 3, "-0.001"), (12_500, 3, "12.5"), (-256, 0, "-256"), (700, 2, "7")]
    {
        assert_eq!(digits(&i128::to_be_bytes(units), places).unwrap(), text.as_bytes());
    }
    let least = [&[0x80][..], &[0; 31]].concat();
    let expected = "-5789604461865809771178549250434395392663499233282028201972879200395656481996.8";
    assert_eq!(digits(&least, 1).unwrap(), expected.as_bytes());
}
