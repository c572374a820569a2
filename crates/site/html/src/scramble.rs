//! Keeps text from a regular expression, and from nobody who reads this. The first byte is the key.
//! `js/site/scramble.ts` reads the same format.

use base64::prelude::*;
use fastrand::Rng;

pub fn scramble(text: &str, rng: &mut Rng) -> String {
    let key = rng.u8(..);
    BASE64_STANDARD_NO_PAD
        .encode([key].into_iter().chain(mask(key, text.as_bytes())).collect::<Vec<_>>())
}

pub fn unscramble(scrambled: &str) -> Option<String> {
    let bytes = BASE64_STANDARD_NO_PAD.decode(scrambled).ok()?;
    let (key, rest) = bytes.split_first()?;
    String::from_utf8(mask(*key, rest).collect()).ok()
}

fn mask(key: u8, bytes: &[u8]) -> impl Iterator<Item = u8> {
    bytes
        .iter()
        .enumerate()
        .map(move |(at, byte)| byte ^ key.wrapping_add((at as u8).wrapping_mul(167)))
}
