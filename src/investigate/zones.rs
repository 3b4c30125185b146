//! Logs name no time zone. One whose first sight of an object is a whole number of half hours off is in another.

const HALF_HOUR: i64 = 1_800_000;

/// What to add to a log's times, given when it saw something and when that happened.
pub fn shift(seen: i64, happened: i64) -> Option<i64> {
    let shift = (happened - seen + HALF_HOUR / 2).div_euclid(HALF_HOUR) * HALF_HOUR;
    ((happened - seen - shift).abs() < HALF_HOUR / 10 && shift.abs() <= 28 * HALF_HOUR).then_some(shift)
}
