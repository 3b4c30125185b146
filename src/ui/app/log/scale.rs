//! Maps rows to a scrollbar. Browsers cap an element's height below that of a million rows, so a longer
//! log is squeezed, except near its ends, where the scrollbar must have real room left.

pub const ROW_HEIGHT: f64 = 19.0;
const TALLEST: f64 = 6_000_000.0;
const TRUE_END: f64 = 50_000.0;

#[derive(Clone, Copy)]
pub struct Scale {
    /// How far the top of the viewport can travel over the rows, and over the element.
    over_rows: f64,
    over_element: f64,
    pub height: f64,
}

impl Scale {
    pub fn new(rows: u32, viewport: f64) -> Self {
        let full = f64::from(rows) * ROW_HEIGHT;
        let height = full.min(TALLEST);
        Self { over_rows: (full - viewport).max(0.0), over_element: (height - viewport).max(0.0), height }
    }

    fn convert(at: f64, from: f64, to: f64) -> f64 {
        match at {
            _ if from == to || at <= TRUE_END => at,
            _ if at >= from - TRUE_END => to - (from - at),
            _ => TRUE_END + (at - TRUE_END) * (to - 2.0 * TRUE_END) / (from - 2.0 * TRUE_END),
        }
    }

    /// The scroll position at which a row is at the top.
    pub fn top_of(self, row: u32) -> f64 {
        Self::convert(f64::from(row) * ROW_HEIGHT, self.over_rows, self.over_element).round()
    }

    pub fn row_at(self, top: f64) -> u32 {
        (Self::convert(top, self.over_element, self.over_rows) / ROW_HEIGHT) as u32
    }
}
