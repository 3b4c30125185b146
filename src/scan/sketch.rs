//! Which runs of four bytes a text has, in any case and with some that it has not. A word with a run that is
//! missing cannot be in it.

/// For a block of some 64 kB. A log repeats itself, so about a third of them get set.
const BITS: usize = 1 << 15;
const RUN: usize = 4;

pub struct Sketch(Box<[u64]>);

#[inline(always)]
fn slot(run: [u8; RUN]) -> usize {
    // The one bit in which a capital differs is set in every byte.
    ((u32::from_le_bytes(run) | 0x2020_2020).wrapping_mul(0x9e37_79b1) >> (32 - BITS.ilog2())) as usize
}

impl Sketch {
    pub fn of(text: &[u8]) -> Self {
        // Setting a byte needs no read, as setting a bit would.
        let mut slots = [0u8; BITS];
        text.array_windows().for_each(|run| slots[slot(*run)] = 1);
        let bits = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let word = |slots: &[u8; 64]| slots.as_chunks().0.iter().rev().fold(0, |word, eight| word << 8 | bits(eight));
        Self(slots.as_chunks().0.iter().map(word).collect())
    }

    pub fn may_hold(&self, word: &[u8]) -> bool {
        word.array_windows().map(|run| slot(*run)).all(|slot| self.0[slot / 64] >> (slot % 64) & 1 == 1)
    }
}

#[cfg(test)]
mod tests {
    use super::Sketch;

    #[test]
    fn it_has_every_part_of_its_text_in_any_case_and_little_else() {
        let text = "The Quick brown fox, 404 times: été";
        let sketch = Sketch::of(text.as_bytes());
        for (from, to) in (0..text.len()).flat_map(|from| (from..=text.len()).map(move |to| (from, to))) {
            assert!(sketch.may_hold(&text.as_bytes()[from..to].to_ascii_uppercase()));
        }
        assert!(!sketch.may_hold(b"quick fox"));
    }
}
