//! A window as a bar, with its reset and the age of its reading.

use vord::clock::Moment;
use vord::quota::{Quota, Window};
use vord::status::Light;
use vord::summary::WallTime;
use vord::text::{pad, width};

use super::{MAX_NAME_WIDTH, NOTICE_PERCENT, reset};
use crate::labels;
use crate::style::{Span, Symbols, Tint};

const BAR_WIDTH: usize = 20;
const MIN_BAR_WIDTH: usize = 5;

/// Where a window's reset and age fit.
#[derive(Clone, Copy)]
enum TimesPlace {
    Beside,
    Below,
    OneBelowTheOther,
}

/// The widths that all windows share.
pub struct Layout {
    name_width: usize,
    bar_width: usize,
    times_place: TimesPlace,
    symbols: Symbols,
    now: Moment,
}

impl Layout {
    pub fn new(quotas: &[Quota], symbols: Symbols, now: Moment) -> Self {
        let windows = || quotas.iter().flat_map(|quota| &quota.windows);
        let longest_name = windows().map(|window| width(&window.usage.name)).max();
        let name_width = longest_name.unwrap_or(0).min(MAX_NAME_WIDTH);
        let longest_times = windows().map(|window| width(&times(window, now))).max();
        let columns = vord::cli::columns().unwrap_or(usize::MAX);
        let room = columns.saturating_sub(width("    ") + name_width + width(" 100%"));
        let times_width = longest_times.unwrap_or(0);
        let room_beside_times = room.saturating_sub(width("  ") + times_width);
        let (times_place, room) = if room_beside_times >= BAR_WIDTH / 2 {
            (TimesPlace::Beside, room_beside_times)
        } else if width("    ") + times_width <= columns {
            (TimesPlace::Below, room)
        } else {
            (TimesPlace::OneBelowTheOther, room)
        };
        Self {
            name_width,
            bar_width: room.clamp(MIN_BAR_WIDTH, BAR_WIDTH),
            times_place,
            symbols,
            now,
        }
    }

    pub fn rows(&self, window: &Window) -> Vec<Vec<Span>> {
        let usage = &window.usage;
        let light = match usage.used_percent {
            _ if usage.is_full() => Light::Red,
            NOTICE_PERCENT.. => Light::Amber,
            _ => Light::Green,
        };
        let share = usage.used_percent.clamp(0.0, 100.0) / 100.0;
        let filled = (share * self.bar_width as f64) as usize;
        let mut bar = vec![
            Tint::Plain.on(format!("  {}  ", pad(&usage.name, self.name_width))),
            Tint::Light(light).on(self.symbols.or_ascii("█", "#").repeat(filled)),
            Tint::Dim.on(self
                .symbols
                .or_ascii("░", "-")
                .repeat(self.bar_width - filled)),
            Tint::Plain.on(format!(" {:>4}", usage.percent())),
        ];
        let below = |text: String| vec![Tint::Plain.on(format!("    {text}"))];
        let now = self.now;
        match self.times_place {
            TimesPlace::Beside => {
                bar.push(Tint::Plain.on(format!("  {}", times(window, now))));
                vec![bar]
            }
            TimesPlace::Below => vec![bar, below(times(window, now))],
            TimesPlace::OneBelowTheOther => {
                vec![bar, below(reset(usage, now)), below(age(window, now))]
            }
        }
    }
}

/// `resets in 1h 45m (20:50), read 3m ago`.
fn times(window: &Window, now: Moment) -> String {
    format!("{}, {}", reset(&window.usage, now), age(window, now))
}

fn age(window: &Window, now: Moment) -> String {
    format!("read {} ago", labels::age(WallTime(window.read_at), now))
}
